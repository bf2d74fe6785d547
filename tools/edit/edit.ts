import { z } from "zod";
import { openForEdit } from "../files/open.ts";
import { ToolError } from "../result.ts";
import { defineTool } from "../tool.ts";

export const edit = defineTool({
  name: "edit",
  description: "Replace the first exact copy of old_str in a file.",
  input: z.strictObject({ path: z.string(), old_str: z.string(), new_str: z.string() }),
  grant: "read",
  effect: "mutate",
  enabled: ({ settings }) => settings.tools.edit_format === "exact",
  subject: ({ path }) => path,
  paths: ({ path }) => [path],
  async run({ path, old_str: old, new_str: text }, context) {
    const { replaceText } = await import("./replace.ts");
    const file = await openForEdit(path, context);
    const { content, further } = replaceText(file.content, { path, old, text, mode: "first", label: "old_str" });
    if (content === file.content) {
      throw new ToolError("no_change", `new_str equals old_str, so ${path} is unchanged. Put the change in new_str.`);
    }
    const lines = `line${further.length > 1 ? "s" : ""} ${further.join(", ")}`;
    return {
      text: further.length ? `OK (replaced the first copy; old_str is also at ${lines})` : "OK",
      changes: [{ path: file.path, before: file.content, after: content }],
    };
  },
});
