import type { WorkerContext } from "../context.ts";
import { ToolError, type ToolOutput } from "../result.ts";
import { pageFacts, pageOf, pastTheEnd } from "../search/page.ts";
import { checkPattern, type SearchRoot } from "../search/ripgrep.ts";
import { candidates } from "./candidates.ts";
import { occurrences, outline } from "./definitions.ts";
import { fileNames, type LanguageName, languageOf, LANGUAGES } from "./languages.ts";
import { deadlineOf, openSyntax, outOfTime, readSource } from "./source.ts";

const ROWS_PER_PAGE = 25;

function languageOfFile(path: string): LanguageName {
  const language = languageOf(path);
  if (language) return language;
  throw new ToolError("unsupported_language", `${path} is none of ${fileNames(LANGUAGES).join(" ")}. Use grep.`);
}

export async function outlineFile(
  file: SearchRoot,
  symbol: string | undefined,
  context: WorkerContext,
): Promise<ToolOutput> {
  if (file.isDirectory) throw new ToolError("not_a_file", `${file.path} is a directory. Give the path of one file.`);
  const language = languageOfFile(file.path);
  const content = readSource(file, context);
  using tree = (await openSyntax(language, deadlineOf(context), context)).parse(content);
  const rows = outline(tree.rootNode, content, language)
    .filter(({ names }) => !symbol || names.includes(symbol))
    .map(({ line, depth, signature }) => `[L${String(line).padStart(4)}] ${"  ".repeat(depth)}${signature}`);
  const distinct = rows.filter((row, i) => row !== rows[i - 1]);
  return {
    text: distinct.join("\n"),
    data: { path: file.path, count: distinct.length, surface: "outline", v: 1 },
    notes: tree.rootNode.hasError ? ["The file has a syntax error, so the outline may be incomplete."] : [],
  };
}

interface Lookup {
  symbol?: string;
  kind?: "def" | "ref";
  page: number;
}

export async function lookUp(root: SearchRoot, lookup: Lookup, context: WorkerContext): Promise<ToolOutput> {
  const { symbol = "", kind } = lookup;
  if (!/^#?[\p{ID_Continue}$]+$/u.test(symbol)) {
    throw new ToolError("bad_symbol", "repo_wide needs a symbol that is one plain name, such as run for Job.run.");
  }
  checkPattern(symbol);
  const page = pageOf(lookup.page, ROWS_PER_PAGE);
  const deadline = deadlineOf(context);
  const wanted = { languages: LANGUAGES, literals: [symbol], wholeWords: true };
  const files = root.isDirectory ? await candidates(root, wanted, context) : [root];
  const most = context.settings.tools.ast_search_max_rows;
  const rows: string[] = [];
  const skipped: string[] = [];
  for (const file of files) {
    if (rows.length > most) break;
    const language = languageOfFile(file.path);
    let content: string;
    try {
      content = readSource(file, context);
    } catch (error) {
      if (!root.isDirectory || !(error instanceof ToolError)) throw error;
      skipped.push(error.message);
      continue;
    }
    using tree = (await openSyntax(language, deadline, context)).parse(content);
    for (const found of occurrences(tree.rootNode, content, language, symbol)) {
      if (performance.now() > deadline) throw outOfTime();
      const row = `${file.path}:${found.line} ${found.kind} ${symbol} ${found.signature}`;
      if ((kind ?? found.kind) === found.kind && row !== rows.at(-1) && rows.push(row) > most) break;
    }
  }
  const total = Math.min(rows.length, most);
  const shown = rows.slice(page.start, Math.min(page.end, total));
  const unread = skipped.length > 0 ? `Files not searched: ${skipped.length}. ${skipped[0]}` : undefined;
  return {
    text: shown.join("\n"),
    data: {
      mode: "repository",
      path: root.path,
      ...pageFacts(page, total, shown.length),
      capped: rows.length > most,
      v: 2,
    },
    notes: [pastTheEnd(page, total), unread].filter((note) => note !== undefined),
  };
}
