import { dirname, join, resolve } from "node:path";
import { realPath } from "../../sandbox/paths.ts";

/** A larger file in `.git` is not read. */
export const MAX_GIT_FILE_BYTES = 256 * 1024;

function readSmall(path: string): string {
  try {
    const { isFile, size } = Deno.lstatSync(path);
    return isFile && size <= MAX_GIT_FILE_BYTES ? Deno.readTextFileSync(path) : "";
  } catch {
    return "";
  }
}

/** `host/owner/repo` for a remote's address, in URL or scp form. It never holds a user name or a token. */
export function repositoryKey(address: string): string | null {
  const url = URL.parse(address.trim().replace(/^(?:[^@/:]+@)?([\w.-]+):(?!\/\/)/, "ssh://$1/"));
  if (!url || !/^(https?|ssh|git):$/.test(url.protocol)) return null;
  const parts = [url.hostname.toLowerCase(), ...url.pathname.replace(/\.git\/*$/, "").split("/").filter(Boolean)];
  const isPlain = (part: string): boolean => /^[\w.~-]{1,100}$/.test(part) && !/^\.+$/.test(part);
  return parts.length >= 3 && parts.length <= 22 && parts.every(isPlain) ? parts.join("/") : null;
}

/** A checkout's own git folder and the one that it shares. A `.git` file counts only if that folder names it back. */
export function gitFolders(checkout: string): { own: string; common: string } | undefined {
  const dotGit = join(realPath(checkout) ?? checkout, ".git");
  if (realPath(dotGit) !== dotGit) return undefined;
  if (Deno.statSync(dotGit).isDirectory) return { own: dotGit, common: dotGit };
  const own = realPath(resolve(dirname(dotGit), readSmall(dotGit).replace(/^gitdir: /, "").trim()));
  if (!own || !dirname(own).endsWith("/worktrees")) return undefined;
  return resolve(own, readSmall(join(own, "gitdir")).trim()) === dotGit
    ? { own, common: dirname(dirname(own)) }
    : undefined;
}

/** The origin and the branch of a checkout. Git is not run, since it would obey the checkout's own settings. */
export function gitFacts(checkout: string): { repo: string | null; branch: string | null } {
  const folders = gitFolders(checkout);
  if (!folders) return { repo: null, branch: null };
  const branch = readSmall(join(folders.own, "HEAD")).match(/^ref: refs\/heads\/(\S{1,255})/)?.[1];
  const origin = readSmall(join(folders.common, "config")).split('[remote "origin"]')[1]?.split(/^[ \t]*\[/m)[0];
  const url = origin?.match(/^[ \t]*url[ \t]*=[ \t]*"?([^\s"]+)/m)?.[1];
  // A repository that keeps its references in a reftable has this placeholder in HEAD.
  return { repo: url ? repositoryKey(url) : null, branch: branch && branch !== ".invalid" ? branch : null };
}
