import type { Mount } from "../mounts.ts";
import type { Policy, Program } from "../policy.ts";
import { roleProgram } from "../roles.ts";

export const RELAY = import.meta.resolve("./relay.ts");
export const SOCKET_NAME = "socket";

const FOLDER_INSIDE = "/run/yuj-proxy";
const PORT_INSIDE = 18443;

export const NO_NAMESPACE = "sandbox.allowed_domains needs a private network, which this backend cannot make. " +
  "Use bwrap or a container, or remove the setting.";

export const needsProxy = ({ network, allowedDomains = [] }: Policy): boolean =>
  network === "off" && allowedDomains.length > 0;

/** What a sandbox with its own network needs in order to reach the proxy whose socket is in `folder`. */
export function routeTo(folder?: string): { env: Record<string, string>; mounts: Mount[]; relay?: Program } {
  if (!folder) return { env: {}, mounts: [] };
  const url = `http://127.0.0.1:${PORT_INSIDE}`, direct = "localhost,127.0.0.1,::1";
  const { argv, env } = roleProgram(RELAY, { bare: true });
  return {
    env: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct, http_proxy: url, https_proxy: url, no_proxy: direct },
    mounts: [{ kind: "read", path: FOLDER_INSIDE, source: folder }],
    relay: { argv: [...argv, String(PORT_INSIDE), `${FOLDER_INSIDE}/${SOCKET_NAME}`], env },
  };
}
