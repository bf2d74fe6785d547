import { z } from "zod";
import type { ToolOutput } from "../result.ts";
import { defineTool } from "../tool.ts";
import { globFilter } from "./file_filter.ts";
import { findLines } from "./find_lines.ts";
import { pageOf, searchResult } from "./page.ts";
import { searchRoot } from "./ripgrep.ts";

export const grep = defineTool({
  name: "grep",
  description: "Search file contents by regex.",
  input: z.strictObject({
    pattern: z.string(),
    path: z.string().default("."),
    glob: z.string().optional(),
    page: z.int().default(1),
  }),
  grant: "search",
  effect: "inspect",
  subject: ({ path }) => path,
  paths: ({ path }) => [path],
  deadline: (_, { tools }) => tools.grep_timeout,
  async run({ pattern, path, glob, page: number }, context): Promise<ToolOutput> {
    const page = pageOf(number, context.settings.tools.grep_max_matches_per_page);
    const root = await searchRoot(path, context);
    const files = glob ? await globFilter(glob, root, { anyDepth: true }) : { root, args: [] };
    const found = await findLines(pattern, files, page, context);
    return { text: searchResult({ tool: "grep", pattern, scope: root.path, page, ...found }) };
  },
});
