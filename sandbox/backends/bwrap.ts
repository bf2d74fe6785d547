import { join } from "node:path";
import { type Backend, SandboxError } from "../backend.ts";
import { landlockAbi } from "../linux/landlock.ts";
import { launched } from "../linux/launch.ts";
import { AF } from "../linux/seccomp.ts";
import { findProgram, isInside, realPath } from "../paths.ts";
import type { Policy } from "../policy.ts";

const ISOLATION = ["--unshare-all", "--new-session", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"];

/** Mounts go from shallow to deep, so that the deeper path wins. At one depth, the later kind does. */
function mounts(policy: Policy, denoDir: string | undefined): string[] {
  const shown = [...policy.readable, ...policy.writable];
  const hidden = policy.hidden.filter((path) => shown.some((folder) => isInside(path, folder)));
  const isFolder = (path: string): boolean => Deno.statSync(path).isDirectory;
  // Deno would run what a command left in its cache folder, so the empty parts of that are sealed too.
  const sealed = [...hidden.filter(isFolder), ...denoDir ? [denoDir] : []];
  const steps: [path: string, ...flags: string[]][] = [
    ["/proc", "--proc"],
    ["/dev", "--dev"],
    ["/tmp", "--bind", join(policy.scratch, "tmp")],
    ...[policy.home].filter((home) => home !== "/").map((home): [string, string] => [home, "--tmpfs"]),
    ...policy.writable.map((path): [string, ...string[]] => [path, "--bind", path]),
    ...policy.readable.map((path): [string, ...string[]] => [path, "--ro-bind", path]),
    ...sealed.map((path): [string, string] => [path, "--tmpfs"]),
    ...hidden.filter((path) => !isFolder(path)).map((path): [string, ...string[]] => [path, "--ro-bind", "/dev/null"]),
  ];
  const depth = ([path]: string[]): number => path.split("/").length;
  return [
    ...steps.toSorted((a, b) => depth(a) - depth(b)).flatMap(([path, ...flags]) => [...flags, path]),
    ...sealed.flatMap((path) => ["--remount-ro", path]),
  ];
}

/** Private namespaces and mounts, with Landlock and seccomp inside them. */
export const bwrap: Backend = {
  confine(program, policy, searchPath) {
    const trusted = searchPath.split(":")
      .filter((folder) => !policy.writable.some((root) => isInside(realPath(folder) ?? folder, root)));
    const path = findProgram("bwrap", trusted.join(":"));
    if (!path) throw new SandboxError('bubblewrap is not installed. Install the "bubblewrap" package.');
    const hasLandlock = landlockAbi() > 0;
    const write = [...policy.writable, policy.home, "/tmp", "/dev"];
    const inner = launched(program, {
      files: hasLandlock ? { list: [], read: ["/"], write } : undefined,
      sockets: Object.values(AF),
    });
    const network = policy.network === "on" ? ["--share-net"] : [];
    const options = [...ISOLATION, ...network, ...mounts(policy, inner.env.DENO_DIR), "--chdir", "/"];
    return {
      backend: "bwrap",
      layers: ["bubblewrap", ...hasLandlock ? ["Landlock"] : [], "seccomp"],
      gaps: [],
      env: { HOME: policy.home, TMPDIR: "/tmp" },
      program: { argv: [path, ...options, "--", ...inner.argv], env: inner.env },
    };
  },

  explain(stderr) {
    if (/RTM_NEWADDR|setting up uid map/.test(stderr)) {
      return "AppArmor restricts user namespaces here, as on Ubuntu 24.04. Give bwrap an AppArmor profile, or run " +
        '"sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0".';
    }
    if (/create a? ?new namespace|Creating new namespace|Can't mount proc/i.test(stderr)) {
      return "User namespaces are not allowed here, which is usual inside a container. Relax the container's " +
        'restrictions, or, if it is itself your sandbox, opt out with "--sandbox none".';
    }
  },
};
