import { join } from "node:path";
import { type Backend, SandboxError } from "../backend.ts";
import { kept } from "../keeper.ts";
import { byDepth } from "../mounts.ts";
import { isInside, realPath } from "../paths.ts";
import type { Policy } from "../policy.ts";
import { needsProxy, NO_NAMESPACE } from "../proxy/route.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem pseudo-tty)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))`;

const NETWORK = `(allow system-socket)
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd" "com.apple.trustd.agent"))`;

const RULES = {
  write: (path: string): string => `(allow file-read* file-map-executable file-write* (subpath ${path}))`,
  read: (path: string): string =>
    `(allow file-read* file-map-executable (subpath ${path}))\n(deny file-write* (subpath ${path}))`,
  hidden: (path: string): string => `(deny file-read* file-write* (subpath ${path}))`,
  home: (path: string): string => `${RULES.hidden(path)}\n(allow file-read-metadata (subpath ${path}))`,
  pinned: (path: string): string => `(deny file-write-unlink (literal ${path}))`,
};

/** The last rule that matches wins, so paths go from shallow to deep. They are parameters, and need no quoting. */
export function seatbeltProfile(policy: Policy): { profile: string; parameters: string[] } {
  const each = (kind: keyof typeof RULES, paths: string[]): { kind: keyof typeof RULES; path: string }[] =>
    [...new Set(paths.map((path) => realPath(path) ?? path))].map((path) => ({ kind, path }));
  const above = (path: string): string[] => path.split("/").map((_, n, parts) => parts.slice(0, n).join("/"));
  // Rules follow names, so renaming a folder would free the protected paths in it.
  const pinned = [...policy.readable, ...policy.hidden].flatMap(above)
    .filter((folder) => policy.writable.some((root) => isInside(folder, root)));
  const rules = [
    ...[
      ...each("home", [policy.home]),
      ...each("write", [...policy.writable, join(policy.scratch, "tmp"), join(policy.scratch, "home")]),
      ...each("read", policy.readable),
      ...each("hidden", policy.hidden),
    ].toSorted(byDepth),
    ...each("pinned", pinned),
  ];
  const lines = rules.map(({ kind }, n) => RULES[kind](`(param "P${n}")`));
  return {
    profile: [BASE, ...policy.network === "on" ? [NETWORK] : [], ...lines].join("\n"),
    parameters: rules.map(({ path }, n) => `P${n}=${path}`),
  };
}

/** macOS's sandbox. Its profile is tested as text only: it has not run on a Mac. */
export const seatbelt: Backend = {
  confine(program, policy) {
    if (!realPath(SANDBOX_EXEC)) throw new SandboxError("it exists only on macOS. Use the auto backend.");
    if (needsProxy(policy)) throw new SandboxError(NO_NAMESPACE);
    const env = { HOME: join(policy.scratch, "home"), TMPDIR: join(policy.scratch, "tmp") };
    const { profile, parameters } = seatbeltProfile(policy), inner = kept(program, env);
    const options = ["-p", profile, ...parameters.flatMap((parameter) => ["-D", parameter])];
    return {
      backend: "seatbelt",
      layers: ["Seatbelt"],
      gaps: [
        'this backend is unverified: run "yuj doctor" before you rely on it',
        "commands can see whether an outside path exists",
        "a process that leaves its group can keep running, confined, after the session",
        ...policy.network === "off" ? ["commands have no loopback network"] : [],
      ],
      env,
      program: { argv: [SANDBOX_EXEC, ...options, "--", ...inner.argv], env: inner.env },
    };
  },
};
