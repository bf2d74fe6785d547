/** The bytes in an ignore file, and in a git setting or hook that the tripwire can restore. */
export const MAX_SMALL_FILE_BYTES = 1024 * 1024;

/** What is at `path`, without following a last symlink. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

/** The names in a folder. One that is missing or closed has none. */
export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}

/** The text of a small regular file. A repository may put a link, a pipe or a huge file in its place. */
export function smallText(path: string): string | undefined {
  const entry = entryAt(path);
  if (!entry?.isFile || entry.size > MAX_SMALL_FILE_BYTES) return undefined;
  try {
    return new TextDecoder().decode(Deno.readFileSync(path));
  } catch {
    return undefined;
  }
}
