import { z } from "zod";
import { openForChange } from "../files/open.ts";
import { toBytes } from "../files/text.ts";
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
    const file = await openForChange(path, context);
    const after = rewrite(file.binary ? "" : file.content ?? "", content);
    return {
      text: `OK: wrote ${toBytes(after).length} bytes to ${path}`,
      changes: [{ path: file.path, before: file.content, after }],
    };
  },
});
