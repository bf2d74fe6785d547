import { z } from "zod";
import { readLines } from "../files/read_lines.ts";
import { ToolError } from "../result.ts";
import { defineOperation } from "../tool.ts";

/** The lines of a `SKILL.md` within which its front matter must end. */
export const MAX_HEADER_LINES = 200;
/** The characters of a `SKILL.md` within which its front matter must end. */
export const MAX_HEADER_CHARS = 16_384;

/** The start of each `SKILL.md`, exactly where `read` could open it, or the reason why it could not. */
export const skillHeaders = defineOperation({
  name: "skill_headers",
  grant: "read",
  output: z.array(z.object({ text: z.string().max(MAX_HEADER_CHARS), error: z.string().optional() })),
  run: (paths: string[], context) =>
    Promise.all(paths.map(async (path) => {
      try {
        const { lines } = await readLines(path, { offset: 0, limit: MAX_HEADER_LINES }, context);
        return { text: lines.join("\n").slice(0, MAX_HEADER_CHARS) };
      } catch (error) {
        if (error instanceof ToolError) return { text: "", error: error.code };
        throw error;
      }
    })),
});
