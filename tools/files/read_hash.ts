import { z } from "zod";
import { ToolError } from "../result.ts";
import { defineOperation } from "../tool.ts";
import { readLines } from "./read_lines.ts";

/** A file's content hash by its workspace path, as `read` would record it; nothing for one that `read` refuses. */
export const readHash = defineOperation({
  name: "read_hash",
  grant: "read",
  output: z.record(z.string(), z.string()),
  async run({ path }: { path: string }, context): Promise<Record<string, string>> {
    try {
      const file = await readLines(path, { offset: 0, limit: 1 }, context);
      return file.hash ? { [file.path]: file.hash } : {};
    } catch (error) {
      if (error instanceof ToolError) return {};
      throw error;
    }
  },
});
