import { isAbsolute, join } from "node:path";
import { z } from "zod";

export const root = z.string().default(".").describe("The folder that relative paths start from");

/** The path as the other file tools take it. They check where it leads, so a root widens nothing. */
export function anchored(root: string, path: string): string {
  return isAbsolute(path) ? path : join(root, path);
}
