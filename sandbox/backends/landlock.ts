import { join } from "node:path";
import { type Backend, SandboxError } from "../backend.ts";
import { ABI, landlockAbi, type LandlockRules } from "../linux/landlock.ts";
import { launched } from "../linux/launch.ts";
import { AF } from "../linux/seccomp.ts";
import { isInside } from "../paths.ts";
import type { Policy } from "../policy.ts";

const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"].map((name) => `/dev/${name}`);

/** Landlock cannot subtract, so a readable folder with something hidden in it is granted entry by entry. */
function rules(policy: Policy): LandlockRules {
  const hidden = [...policy.hidden, policy.home];
  const result: LandlockRules = { list: [], read: ["/proc"], write: [...policy.writable, policy.scratch, ...DEVICES] };
  const grant = (path: string): void => {
    if (hidden.includes(path)) return;
    if (!hidden.some((secret) => isInside(secret, path))) return void result.read.push(path);
    result.list.push(path);
    for (const entry of Deno.readDirSync(path)) if (!entry.isSymlink) grant(join(path, entry.name));
  };
  policy.readable.forEach(grant);
  return result;
}

function gaps(policy: Policy, abi: number): string[] {
  const inWritable = (path: string): boolean => policy.writable.some((root) => isInside(path, root));
  const unprotected = policy.readable.filter(inWritable), unhidden = policy.hidden.filter(inWritable);
  return [
    unprotected.length > 0 && `commands can change ${unprotected.join(", ")}`,
    unhidden.length > 0 && `commands can read ${unhidden.join(", ")}`,
    "commands can see whether an outside path exists, and change the mode and times of your files there",
    "commands can list other processes and their arguments",
    policy.network === "off" && "commands have no loopback network",
    abi < ABI.truncate && "commands can truncate your files outside the workspace",
    abi < ABI.scopes && "commands can signal your other processes",
  ].filter((gap) => gap !== false);
}

/** Landlock and seccomp alone, for machines without user namespaces. */
export const landlock: Backend = {
  confine(program, policy) {
    const abi = landlockAbi();
    if (abi === 0) {
      throw new SandboxError('this kernel has no Landlock. It needs Linux 5.13 or later, with "landlock" in "lsm=".');
    }
    const sockets = [
      ...abi >= ABI.unixSockets ? [AF.UNIX] : [],
      ...policy.network === "on" ? [AF.INET, AF.INET6, AF.NETLINK] : [],
    ];
    return {
      backend: "landlock",
      layers: [`Landlock ABI ${abi}`, "seccomp"],
      gaps: gaps(policy, abi),
      env: { HOME: join(policy.scratch, "home"), TMPDIR: join(policy.scratch, "tmp") },
      program: launched(program, { files: rules(policy), sockets }),
    };
  },
};
