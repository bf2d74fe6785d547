import { z } from "zod";
import { openForChange } from "../files/open.ts";
import { toBytes } from "../files/text.ts";
import { ToolError } from "../result.ts";
import { defineTool } from "../tool.ts";
import { rewrite } from "./text_file.ts";

export const write = defineTool({
  name: "write",
  description: "Create or replace a whole file.",
  input: z.strictObject({ path: z.string(), content: z.string() }),
  grant: "read",
  effect: "mutate",
  subject: ({ path }) => path,
  paths: ({ path }) => [path],
  async run({ path, content }, context) {
    if (path.endsWith("/")) throw new ToolError("not_a_file", `${path} names a directory. Give a file's path.`);
    const file = await openForChange(path, context);
    const after = file.content === null || file.binary ? content : rewrite(file.content, content);
    return {
      text: `OK: wrote ${toBytes(after).length} bytes to ${path}`,
      changes: [{ path: file.path, before: file.content, after }],
    };
  },
});
