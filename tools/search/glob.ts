import { z } from "zod";
import type { ToolOutput } from "../result.ts";
import { defineTool } from "../tool.ts";
import { globFilter } from "./file_filter.ts";
import { listFiles } from "./list_files.ts";
import { pageOf, searchResult } from "./page.ts";
import { searchRoot } from "./ripgrep.ts";

const TOO_BROAD = "Too broad. Use a narrower pattern or path.";

export const glob = defineTool({
  name: "glob",
  description: "Find files by pattern, like src/**/*.py.",
  input: z.strictObject({ pattern: z.string(), path: z.string().default("."), page: z.int().default(1) }),
  grant: "search",
  effect: "inspect",
  subject: ({ path }) => path,
  paths: ({ path }) => [path],
  deadline: (_, { tools }) => tools.grep_timeout,
  async run({ pattern, path, page: number }, context): Promise<ToolOutput> {
    const { tools } = context.settings;
    const page = pageOf(number, tools.glob_max_matches_per_page);
    const root = await searchRoot(path, context);
    const asked = { tool: "glob", pattern, scope: root.path, page };
    if (tools.glob_refuse_unscoped_recursive && root.path === "." && /^(\.\/)*\*\*\//.test(pattern)) {
      return { text: searchResult({ ...asked, total: 0, rows: [], hint: TOO_BROAD }) };
    }
    const limit = tools.glob_max_listed_paths || Infinity;
    const { paths, total } = await listFiles(await globFilter(pattern, root), context, limit);
    const shallow = total === 0 && !pattern.includes("/") ? `Use **/${pattern} to look in subfolders.` : undefined;
    const hint = total > limit ? TOO_BROAD : shallow;
    return { text: searchResult({ ...asked, total, rows: paths.slice(page.start, page.end), hint }) };
  },
});
