import { z } from "zod";
import { ToolError, type ToolOutput } from "../result.ts";
import { pageOf } from "../search/page.ts";
import { searchRoot } from "../search/ripgrep.ts";
import { defineTool } from "../tool.ts";
import { LANGUAGES } from "./languages.ts";
import { labelFailures } from "./report.ts";
import { readSource, syntaxDeadline } from "./source.ts";

export const structuralSearch = defineTool({
  name: "structural_search",
  description:
    'Find code with a Tree-sitter query that has one @match, like ((identifier) @match (#eq? @match "x")). ' +
    "With replacement, preview a rewrite of one file; ${name} inserts a capture.",
  input: z.strictObject({
    path: z.string(),
    language: z.enum(LANGUAGES),
    query: z.string().min(1),
    glob: z.string().optional(),
    replacement: z.string().optional(),
    page: z.int().default(1),
  }),
  grant: "search",
  effect: "inspect",
  enabled: ({ settings }) => settings.tools.structural_enabled,
  subject: ({ path }) => path,
  paths: ({ path }) => [path],
  deadline: (_, settings) => syntaxDeadline(settings),
  run: ({ path, language, query, glob, replacement, page: number }, context) =>
    labelFailures("structural_search", path, async (): Promise<ToolOutput> => {
      const page = pageOf(number, context.settings.tools.structural_matches_per_page);
      const root = await searchRoot(path, context);
      if (replacement === undefined) {
        const { findMatches } = await import("./find_matches.ts");
        return { text: await findMatches({ root, language, query, glob, page }, context) };
      }
      if (root.isDirectory) throw new ToolError("single_file_required", "a replacement needs the path of one file.");
      if (number > 1) throw new ToolError("invalid_page", "a preview has one page.");
      const { previewRewrite } = await import("./rewrite.ts");
      const rewrite = { path: root.path, language, query, replacement };
      return { text: await previewRewrite(rewrite, readSource(root, context), context) };
    }),
});
