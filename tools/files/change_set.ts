import { z } from "zod";

/** One file's part in a change set. Contents are in the form of `toContent`; null means that there is no file. */
export const fileChange = z.object({
  /** With symlinks resolved: relative to the workspace, or absolute in an extra root. */
  path: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** The permission bits of a file that is created or deleted. A changed file keeps its own. */
  mode: z.int().optional(),
});

export type FileChange = z.infer<typeof fileChange>;

/** The change set that undoes `changes`. */
export function invert<Change extends FileChange>(changes: Change[]): Change[] {
  return changes.map((change) => ({ ...change, before: change.after, after: change.before })).reverse();
}
