import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { realPath } from "./paths.ts";
import type { Program } from "./policy.ts";

/** The first argument of a compiled executable that is starting in another role. */
export const ROLE_FLAG = "--role";

const PACKAGE = new URL("../", import.meta.url);
/** In a checkout, bare imports resolve through its own configuration. JSR rewrites them when it publishes. */
const CHECKOUT = PACKAGE.protocol === "file:" && !Deno.build.standalone ? fileURLToPath(PACKAGE) : undefined;
const SOURCES = ["mod.ts", "runtime", "tools", "sandbox", "profiles", "deno.json", "deno.lock"];
const NO_CONFIG = ["--no-config", "--no-lock"];
const CONFIG = CHECKOUT ? ["--config", join(CHECKOUT, "deno.json"), "--frozen"] : NO_CONFIG;

/** Where this process's own modules are cached, by Deno's rules. */
function denoDir(): string {
  const set = Deno.env.get("DENO_DIR");
  if (set) return realPath(set) ?? set;
  const usual = join(Deno.env.get("HOME") ?? "/", Deno.build.os === "darwin" ? "Library/Caches" : ".cache");
  const folder = join(Deno.env.get("XDG_CACHE_HOME") || usual, "deno");
  return realPath(folder) ?? folder;
}

/** Deno files each package under its registry's address, so a child must be told the same registries. */
function registries(): Record<string, string> {
  return Object.fromEntries(["JSR_URL", "NPM_CONFIG_REGISTRY"].flatMap((name) => {
    const url = URL.parse(Deno.env.get(name) ?? "");
    return url ? [[name, url.origin + url.pathname]] : [];
  }));
}

/**
 * Starts yuj's own code in another role: `module` is the URL of a module that exports `main(args)`, and arguments may
 * be added to the result. `bare` is for a role that imports no package, and saves reading the lock file.
 */
export function roleProgram(module: string, { bare = false }: { bare?: boolean } = {}): Program {
  const env = { DENO_DIR: denoDir(), DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1", ...registries() };
  if (Deno.build.standalone) return { argv: [Deno.execPath(), ROLE_FLAG, module], env };
  const flags = ["-A", "-q", "--cached-only", "--node-modules-dir=none", "--unstable-worker-options"];
  const entry = import.meta.resolve("./role_entry.ts");
  return { argv: [Deno.execPath(), "run", ...flags, ...bare ? NO_CONFIG : CONFIG, entry, module], env };
}

/** What a role must be able to read, and what nothing confined may change: it would run in the next runtime. */
export function ownFiles(): string[] {
  const cache = ["npm", "remote", "gen"].map((name) => join(denoDir(), name));
  const sources = CHECKOUT ? SOURCES.map((name) => join(CHECKOUT, name)) : [];
  return [Deno.execPath(), ...cache, ...sources].filter((path) => realPath(path));
}

/** When a file under `folder` last changed. */
function lastChange(folder: string): number {
  const times = [...Deno.readDirSync(folder)].map(({ name, isDirectory }) =>
    isDirectory ? lastChange(`${folder}/${name}`) : modified(`${folder}/${name}`)
  );
  return Math.max(0, ...times);
}

function modified(path: string): number {
  try {
    return Deno.statSync(path).mtime?.getTime() ?? 0;
  } catch {
    return 0;
  }
}

/**
 * Fills Deno's cache with `modules`, because a confined process can neither download nor keep what it compiles, and
 * waits on each attempt to. A stamp for each module skips this until a checkout's files change.
 */
export async function warmCache(modules: string[]): Promise<void> {
  if (Deno.build.standalone) return;
  const stampOf = (module: string): string =>
    join(denoDir(), "gen", `yuj-${Deno.version.deno}-${module.replace(/\W+/g, "-").slice(-200)}`);
  const changed = CHECKOUT ? Math.max(lastChange(`${CHECKOUT}tools`), lastChange(`${CHECKOUT}sandbox`)) : 0;
  if (modules.every((module) => modified(stampOf(module)) > changed)) return;
  const entry = import.meta.resolve("./role_entry.ts");
  const args = ["cache", "-q", "--allow-import", "--node-modules-dir=none", ...CONFIG, entry, ...modules];
  const { success } = await new Deno.Command(Deno.execPath(), { args, cwd: "/", stdin: "null" }).output();
  // A cache that is read-only or offline may already be complete. If it is not, the host's start says so.
  if (success) await Promise.allSettled(modules.map((module) => Deno.writeTextFile(stampOf(module), "warm")));
}
