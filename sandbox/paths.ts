/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** The path with its symlinks resolved, or undefined if it is missing or out of reach. */
export function realPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}

/** The first executable file of that name in the absolute folders of a `PATH` value. */
export function findProgram(name: string, searchPath: string): string | undefined {
  return searchPath.split(":").filter((folder) => folder.startsWith("/")).map((folder) => `${folder}/${name}`)
    .find((path) => {
      try {
        const { isFile, mode } = Deno.statSync(path);
        return isFile && (mode! & 0o111) !== 0;
      } catch {
        return false;
      }
    });
}

/** Whether `path` lies in one of the folders, or leads into one. */
export function leadsInto(path: string, folders: string[]): boolean {
  return [path, realPath(path) ?? path].some((form) => folders.some((folder) => isInside(form, folder)));
}

/** A `PATH` value without the folders under `untrusted`, for finding a program that runs unconfined. */
export function trustedPath(searchPath: string, untrusted: string[]): string {
  return searchPath.split(":").filter((folder) => folder.startsWith("/") && !leadsInto(folder, untrusted)).join(":");
}
