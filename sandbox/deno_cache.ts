import { dirname, join } from "node:path";
import { SandboxError } from "./backend.ts";
import { isInside, realPath } from "./paths.ts";

/** A folder of the cache that holds this process's own modules, by Deno's rules. */
export function denoDir(...names: string[]): string {
  const usual = join(Deno.env.get("HOME") ?? "/", Deno.build.os === "darwin" ? "Library/Caches" : ".cache");
  const folder = Deno.env.get("DENO_DIR") || join(Deno.env.get("XDG_CACHE_HOME") || usual, "deno");
  return join(realPath(folder) ?? folder, ...names);
}

/** Where yuj keeps something of its own in the cache. Every sandbox can read it there, and none can change it. */
export function keptFor(key: string): string {
  return denoDir("gen", `yuj-${key.replace(/\W+/g, "-").slice(-200)}`);
}

/** Makes a file whole or not at all, since other processes may look for it meanwhile. */
function keep(path: string, content: () => Uint8Array, mode: number): string {
  if (realPath(path)) return path;
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    const draft = `${path}.${crypto.randomUUID()}`;
    Deno.writeFileSync(draft, content(), { mode });
    Deno.renameSync(draft, path);
    return path;
  } catch (cause) {
    throw new SandboxError(`Cannot write in ${denoDir()}. Set DENO_DIR to a folder of your own.`, { cause });
  }
}

function withoutPassword(address: string): string | undefined {
  const url = URL.parse(address);
  return url ? url.origin + url.pathname : undefined;
}

/** Deno files each package under its registry's address, so a child must be told the same registries. */
export function registryVariables(): Record<string, string> {
  return Object.fromEntries(["JSR_URL", "NPM_CONFIG_REGISTRY"].flatMap((name) => {
    const url = withoutPassword(Deno.env.get(name) ?? "");
    return url ? [[name, url]] : [];
  }));
}

/** The lines of an `.npmrc` that name a registry. The others may hold tokens. */
export function registryLines(npmrc: string, env: Record<string, string>): string {
  return [...npmrc.matchAll(/^\s*((?:@[\w.-]+:)?registry)[ \t]*=[ \t]*["']?([^\s"';#]+)/gm)].map(([, key, value]) => {
    const url = withoutPassword(value.replace(/\$\{(\w+)\}/g, (whole, name) => env[name] ?? whole));
    return url ? `${key}=${url}\n` : "";
  }).join("");
}

/** A home for a role that imports packages. It has the operator's registries, and no `.npmrc` that a command wrote. */
export function registryHome(): string {
  let npmrc = "";
  try {
    npmrc = Deno.readTextFileSync(join(Deno.env.get("HOME") ?? "/", ".npmrc"));
  } catch { /* Deno goes on without it too. */ }
  const lines = registryLines(npmrc, Deno.env.toObject());
  const digest = [...lines].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) % 2 ** 45, 0);
  const home = keptFor(`home-${digest}`);
  if (lines) keep(join(home, ".npmrc"), () => new TextEncoder().encode(lines), 0o644);
  return home;
}

/** Whether a package's file lies in the cache, and not in an executable or in some project's `node_modules`. */
function isCached(path: string): boolean {
  return isInside(realPath(path) ?? path, realPath(denoDir("npm")) ?? denoDir("npm"));
}

/** A package's program, at a path from which a sandbox can start it. */
export function runnable(program: string): string {
  if (isCached(program)) return program;
  const key = `${program.split("/").slice(-4).join("/")}-${Deno.statSync(program).size}`;
  return keep(join(keptFor(key), program.split("/").at(-1)!), () => Deno.readFileSync(program), 0o755);
}

/** The folders in which a role finds what this process has in `folders`, if anywhere. No role uses `node_modules`. */
export function packageFolders(folders: string[]): string[] {
  return Deno.build.standalone || (folders.length > 0 && folders.every(isCached)) ? folders : [denoDir("npm")];
}
