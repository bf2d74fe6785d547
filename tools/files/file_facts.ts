import { relative } from "node:path";
import { z } from "zod";
import type { WorkerContext } from "../context.ts";
import { ToolError } from "../result.ts";
import { defineOperation } from "../tool.ts";
import { nearestRoot } from "./file_kind.ts";
import { openForChange } from "./open.ts";
import { contentHash, toBytes } from "./text.ts";

interface FactsInput {
  path: string;
  markers?: string[];
  withContent?: boolean;
}

const output = z.object({
  /** The nearest folder with one of the markers, relative to the workspace. */
  root: z.string(),
  /** Null when the file is missing, or is no longer one that an edit could open. */
  sha256: z.string().nullable(),
  content: z.string().optional(),
});

/** What the runtime needs to know of a file around a formatter or a check. */
export const fileFacts = defineOperation({
  name: "file_facts",
  grant: "read",
  output,
  async run({ path, markers = [], withContent }: FactsInput, context: WorkerContext): Promise<z.infer<typeof output>> {
    try {
      const { real, content } = await openForChange(path, context);
      const root = relative(context.workspace, nearestRoot(real, markers, context.workspace)) || ".";
      if (content === null) return { root, sha256: null };
      return { root, sha256: await contentHash(toBytes(content)), content: withContent ? content : undefined };
    } catch (error) {
      if (error instanceof ToolError) return { root: ".", sha256: null };
      throw error;
    }
  },
});
