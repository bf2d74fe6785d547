import { z } from "zod";
import { openForEdit } from "../files/open.ts";
import { toBytes } from "../files/text.ts";
import { ToolError, type ToolOutput } from "../result.ts";
import { searchRoot } from "../search/ripgrep.ts";
import { defineTool } from "../tool.ts";
import { LANGUAGES } from "./languages.ts";
import { labelFailures } from "./report.ts";
import { checkSize, syntaxDeadline } from "./source.ts";

export const structuralEdit = defineTool({
  name: "structural_edit",
  description: "Apply a rewrite that structural_search previewed. Pass the same inputs and its preview_sha256.",
  input: z.strictObject({
    path: z.string(),
    language: z.enum(LANGUAGES),
    query: z.string().min(1),
    replacement: z.string(),
    expected_sha256: z.string().length(64),
  }),
  grant: "read",
  effect: "mutate",
  enabled: ({ settings }) => settings.tools.structural_enabled,
  subject: ({ path }) => path,
  paths: ({ path }) => [path],
  deadline: (_, settings) => syntaxDeadline(settings),
  run: ({ path: given, expected_sha256: expected, ...rewrite }, context) =>
    labelFailures("structural_edit", given, async (): Promise<ToolOutput> => {
      const { isDirectory } = await searchRoot(given, context);
      if (isDirectory) throw new ToolError("single_file_required", "an edit needs the path of one file.");
      const { path, content: before } = await openForEdit(given, context);
      checkSize(path, toBytes(before).length, context);
      const { planRewrite } = await import("./rewrite.ts");
      const { after, facts } = await planRewrite({ ...rewrite, path }, before, context);
      if (facts.preview_sha256 !== expected.toLowerCase()) {
        throw new ToolError(
          "stale_preview",
          "the file, query or replacement differs from the preview. Preview it again.",
        );
      }
      const text = `OK: structural_edit ${JSON.stringify({ ...facts, state: "applied" })}`;
      return { text, changes: [{ path, before, after }] };
    }),
});
