import { z } from "zod";
import { caveats, readLines } from "../files/read_lines.ts";
import type { ToolOutput } from "../result.ts";
import { defineTool } from "../tool.ts";
import { jsonResultWith } from "./json_result.ts";
import { anchored, root } from "./root.ts";

const MORE = "... (truncated - use offset/limit to read more)";

export const readFile = defineTool({
  name: "read_file",
  description: "Read a file. Each line comes with its number and a tab.",
  input: z.strictObject({
    path: z.string(),
    root,
    offset: z.int().default(0).describe("Lines to skip"),
    limit: z.int().default(2000),
  }),
  grant: "read",
  effect: "inspect",
  subject: ({ root, path }) => anchored(root, path),
  paths: ({ root, path }) => [anchored(root, path)],
  render: jsonResultWith((text) => ({ text })),
  async run({ path, root, offset, limit }, context): Promise<ToolOutput> {
    const file = await readLines(anchored(root, path), { offset, limit, countAll: true }, context);
    const lines = file.lines.map((line, i) => `${offset + i + 1}\t${line}`);
    if (file.more) lines.push(MORE);
    if (file.binary) lines.push(`${path} is a ${file.size}-byte ${file.binary}. Its content is not shown.`);
    return {
      text: lines.join("\n"),
      data: { kind: "file", path, total_lines: file.total },
      notes: caveats(file),
      seen: file.hash ? { [file.path]: file.hash } : undefined,
    };
  },
});
