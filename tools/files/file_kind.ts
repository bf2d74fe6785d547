import { dirname, join } from "node:path";
import { isInside, realPath } from "../../sandbox/paths.ts";

/** Whether the name ends in one of the extensions, which may be written with or without their dot. */
export function hasExtension(path: string, extensions: string[]): boolean {
  return extensions.some((extension) => path.toLowerCase().endsWith(extension.toLowerCase().replace(/^\.?/, ".")));
}

/** The nearest folder above the file that holds one of the markers; the workspace if none in it does. */
export function nearestRoot(file: string, markers: string[], workspace: string): string {
  for (let folder = dirname(file); isInside(folder, workspace) && folder !== workspace; folder = dirname(folder)) {
    if (markers.some((marker) => realPath(join(folder, marker)))) return folder;
  }
  return workspace;
}
