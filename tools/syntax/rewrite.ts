import type { Node } from "web-tree-sitter";
import type { WorkerContext } from "../context.ts";
import { MAX_EDIT_BYTES } from "../files/open.ts";
import { ToolError } from "../result.ts";
import type { LanguageName } from "./languages.ts";
import { type Match, StructuralQuery } from "./query.ts";
import { hashOf, matchRows } from "./report.ts";
import { deadlineOf, openSyntax } from "./source.ts";

const PLACEHOLDER = /\$(\$?)\{([\w.-]+)\}|\r?\n/g;
const DIFF_MS = 2000;

export interface Rewrite {
  /** As `locate` gives it. */
  path: string;
  language: LanguageName;
  query: string;
  replacement: string;
}

export interface Planned {
  matches: Match[];
  after: string;
  facts: Record<string, string | number> & { preview_sha256: string };
}

function lineOfError(root: Node): number {
  let node = root;
  for (let inner; (inner = node.children.find((child) => child.hasError));) node = inner;
  return node.startPosition.row + 1;
}

/** New lines take the ending of the line that the match starts on. */
function expand(replacement: string, match: Match, content: string): string {
  const next = content.indexOf("\n", match.start);
  const ending = content[(next < 0 ? content.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
  let size = 0;
  return replacement.replace(PLACEHOLDER, (whole, escaped, name) => {
    if (name === undefined) return ending;
    if (escaped) return whole.slice(1);
    const ranges = match.captures.get(name) ?? [];
    if (ranges.length !== 1) {
      const fact = `${whole} needs one @${name} capture, and the match at line ${match.line} has ${ranges.length}.`;
      throw new ToolError("missing_capture", `${fact} For that text itself, write $${whole}.`);
    }
    checkGrowth(size += ranges[0].end - ranges[0].start);
    return content.slice(ranges[0].start, ranges[0].end);
  });
}

function checkGrowth(size: number): void {
  if (size > MAX_EDIT_BYTES) throw new ToolError("too_large", `the result would pass ${MAX_EDIT_BYTES} bytes.`);
}

function splice(content: string, matches: Match[], replacement: string): string {
  let after = "";
  let at = 0;
  for (const match of matches) {
    if (match.start < at) {
      throw new ToolError("overlapping_matches", `matches overlap at line ${match.line}. Make the query pick one.`);
    }
    // In some grammars a comment takes in the CR of its line's ending.
    const end = content.startsWith("\r\n", match.end - 1) && match.end > match.start ? match.end - 1 : match.end;
    const captures = new Map(match.captures).set("match", [{ start: match.start, end }]);
    after += content.slice(at, match.start) + expand(replacement, { ...match, captures }, content);
    checkGrowth(after.length);
    at = end;
  }
  return after + content.slice(at);
}

/** Works out a rewrite of one file. The preview's hash covers every input, so an edit can prove that it is the same. */
export async function planRewrite(rewrite: Rewrite, content: string, context: WorkerContext): Promise<Planned> {
  const { path, language, replacement } = rewrite;
  const syntax = await openSyntax(language, deadlineOf(context), context);
  using query = new StructuralQuery(syntax, rewrite.query);
  using before = syntax.parse(content);
  if (before.rootNode.hasError) {
    const line = lineOfError(before.rootNode);
    throw new ToolError("parse_error", `the file does not parse as ${language} at line ${line}. Edit it as text.`);
  }
  const matches = query.matches(before.rootNode);
  const most = context.settings.tools.structural_max_matches;
  if (matches.length === 0) throw new ToolError("no_match", "the query matches nothing in this file.");
  if (matches.length > most) {
    throw new ToolError(
      "too_many_matches",
      `the query has ${matches.length} matches; one edit takes ${most}. Narrow it.`,
    );
  }
  const after = splice(content, matches, replacement.toWellFormed());
  using result = syntax.parse(after);
  if (result.rootNode.hasError) {
    const line = lineOfError(result.rootNode);
    throw new ToolError(
      "parse_error",
      `the result would not parse as ${language} at line ${line}. Fix the replacement.`,
    );
  }
  const [source_sha256, result_sha256] = await Promise.all([hashOf(content), hashOf(after)]);
  const preview_sha256 = await hashOf(
    JSON.stringify([path, language, rewrite.query, replacement, source_sha256, result_sha256]),
  );
  return {
    matches,
    after,
    facts: { path, language, matches: matches.length, source_sha256, result_sha256, preview_sha256 },
  };
}

export async function previewRewrite(rewrite: Rewrite, content: string, context: WorkerContext): Promise<string> {
  const { path } = rewrite;
  const { matches, after, facts } = await planRewrite(rewrite, content, context);
  const { createTwoFilesPatch } = await import("diff");
  const diff = createTwoFilesPatch(`a/${path}`, `b/${path}`, content, after, undefined, undefined, {
    context: 3,
    timeout: DIFF_MS,
  });
  return [
    `OK: structural_preview ${JSON.stringify({ ...facts, state: "not_applied" })}`,
    ...await matchRows(path, content, matches),
    diff?.slice(diff.indexOf("--- ")).toWellFormed() ?? "The change is too large to show as a diff.",
  ].join("\n");
}
