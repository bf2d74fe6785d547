import type { WorkerContext } from "../context.ts";
import { ToolError } from "../result.ts";
import { type Page, pageFacts, pastTheEnd } from "../search/page.ts";
import type { SearchRoot } from "../search/ripgrep.ts";
import { candidates } from "./candidates.ts";
import type { LanguageName } from "./languages.ts";
import { StructuralQuery } from "./query.ts";
import { matchRows } from "./report.ts";
import { deadlineOf, openSyntax, readSource } from "./source.ts";

const MAX_DIAGNOSTICS = 10;

interface Search {
  root: SearchRoot;
  language: LanguageName;
  query: string;
  glob?: string;
  page: Page;
}

/** Runs a query over a file or a folder, and words one page of its matches. */
export async function findMatches(search: Search, context: WorkerContext): Promise<string> {
  const { root, language, glob, page } = search;
  const { structural_max_files: maxFiles, structural_max_matches: maxMatches } = context.settings.tools;
  const syntax = await openSyntax(language, deadlineOf(context), context);
  using query = new StructuralQuery(syntax, search.query);
  const wanted = { languages: [language], glob, literals: query.literals() };
  const files = root.isDirectory ? await candidates(root, wanted, context) : [root];

  const rows: string[] = [];
  const diagnostics: { path: string; error_kind: string }[] = [];
  let total = 0;
  let scanned = 0;
  for (const file of files.slice(0, maxFiles)) {
    let content: string;
    try {
      content = readSource(file, context);
    } catch (error) {
      if (!root.isDirectory || !(error instanceof ToolError)) throw error;
      diagnostics.push({ path: file.path, error_kind: error.code });
      continue;
    }
    using tree = syntax.parse(content);
    scanned++;
    if (tree.rootNode.hasError) diagnostics.push({ path: file.path, error_kind: "parse_error" });
    const matches = query.matches(tree.rootNode);
    const [from, to] = [page.start, Math.min(page.end, maxMatches)].map((row) => Math.max(0, row - total));
    rows.push(...await matchRows(file.path, content, matches.slice(from, to)));
    total += matches.length;
  }

  const available = Math.min(total, maxMatches);
  if (page.number > 1 && rows.length === 0) {
    throw new ToolError(
      "invalid_page",
      `page ${page.number} is empty. ${pastTheEnd(page, available) ?? "Nothing matches."}`,
    );
  }
  const { total: _, ...paging } = pageFacts(page, available, rows.length);
  const facts = {
    path: root.path,
    language,
    total,
    available,
    ...paging,
    capped: total > available || files.length > maxFiles,
    files_scanned: scanned,
    diagnostics: diagnostics.slice(0, MAX_DIAGNOSTICS),
  };
  return [`OK: structural_search ${JSON.stringify(facts)}`, ...rows].join("\n");
}
