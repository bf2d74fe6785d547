import { join } from "node:path";
import { pathToFileURL } from "node:url";
import data from "../../profiles/toolchains.json" with { type: "json" };
import { realPath } from "../../sandbox/paths.ts";
import { entriesOf, entryAt, smallText } from "./small_file.ts";

export interface Caches {
  readable: string[];
  writable: string[];
  env: Record<string, string>;
}

/** Deletes the caches of workspaces that are gone. What cannot be deleted now is tried again with the next new one. */
async function sweep(all: string): Promise<void> {
  for (const { name } of entriesOf(all)) {
    const workspace = smallText(join(all, name, "workspace"));
    if (!workspace || entryAt(workspace)) continue;
    await Deno.remove(join(all, name), { recursive: true }).catch(() => {});
  }
}

/** Each workspace has its own caches, so that one repository cannot plant a package for another. */
async function folderFor(workspace: string, cache: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(workspace));
  const all = join(cache, "packages"), folder = join(all, new Uint8Array(digest, 0, 8).toHex());
  if (!entryAt(join(folder, "workspace"))) {
    await sweep(all);
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(join(folder, "workspace"), workspace);
  }
  return Deno.realPathSync(folder);
}

export interface CacheOptions {
  workspace: string;
  home: string;
  cache: string;
  scratch: string;
  env: Record<string, string>;
  /** Whether commands can download nothing. */
  offline: boolean;
}

/** Private package caches. Offline, what the operator has downloaded for Go, Cargo and Maven is lent read-only. */
export async function packageCaches({ workspace, home, cache, scratch, env, offline }: CacheOptions): Promise<Caches> {
  // A CI account may have no home to write to. Its caches then last for the session.
  const folder = await folderFor(workspace, cache).catch(() => scratch);
  const own = join(folder, "caches");
  const caches: Caches = {
    readable: [],
    writable: [own],
    env: Object.fromEntries(Object.entries(data.caches).map(([name, path]) => [name, join(own, path)])),
  };
  Deno.mkdirSync(own, { recursive: true });
  // Go otherwise makes its cache undeletable.
  caches.env.GOFLAGS = `${env.GOFLAGS ?? ""} -modcacherw`.trim();
  if (!offline) return caches;

  const goModules = env.GOMODCACHE || join(env.GOPATH?.split(":")[0] || join(home, "go"), "pkg/mod");
  const goDownloads = realPath(join(goModules, "cache/download"));
  if (goDownloads) {
    caches.readable.push(goDownloads);
    caches.env.GOPROXY = `${pathToFileURL(goDownloads)},off`;
  }
  caches.readable.push(join(home, ".m2/repository"));
  // A writable folder of its own: a command cannot swap it for a link, and so steer where these links are made.
  const cargo = join(folder, "cargo-offline");
  Deno.mkdirSync(cargo, { recursive: true });
  caches.writable.push(cargo);
  Object.assign(caches.env, { CARGO_HOME: cargo, CARGO_NET_OFFLINE: "true" });
  for (const name of ["registry", "git"]) {
    const downloads = realPath(join(env.CARGO_HOME || join(home, ".cargo"), name));
    if (!downloads) continue;
    caches.readable.push(downloads);
    await Deno.symlink(downloads, join(cargo, name)).catch((error) => {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    });
  }
  return caches;
}
