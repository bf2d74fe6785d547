import type { WorkerContext } from "../context.ts";
import { type Walk, walk } from "./ripgrep.ts";

export interface Listing {
  /** Sorted workspace paths; none when there are more than the limit. */
  paths: string[];
  total: number;
}

/** Lists the visible files of a walk, at any depth. */
export async function listFiles(
  { root, args = [], accepts }: Pick<Walk, "root"> & Partial<Walk>,
  context: WorkerContext,
  limit = Infinity,
): Promise<Listing> {
  const paths: string[] = [];
  let total = 0;
  await walk({ root, args: ["--files", ...args], accepts }, context, (path) => {
    if (++total <= limit) paths.push(path);
  });
  return { paths: total > limit ? [] : paths.sort(), total };
}
