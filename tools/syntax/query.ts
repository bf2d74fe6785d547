import { runInNewContext } from "node:vm";
import { CaptureQuantifier, type Node, Query, type QueryMatch } from "web-tree-sitter";
import { ToolError } from "../result.ts";
import { outOfTime, type Syntax } from "./source.ts";

/** The most characters in a structural query. */
export const MAX_QUERY_CHARS = 8000;
/** The most levels of nesting in a structural query. */
export const MAX_QUERY_DEPTH = 32;
/** The most matches of a structural query that are under way at once. Tree-sitter compares every pair of them at every node. */
export const MAX_OPEN_MATCHES = 1024;

const TOKEN = /"(?:\\.|[^"\\])*"?|;[^\n]*|[()[\]]|[^\s()[\]";]+/gs;
const PLAIN_STRING = /^"([ !#-[\]-~]+)"$/;
/** The letters that start a regular expression, less any that a quantifier makes optional. */
const REGEX_START = /^"\^?(\w+)(?![?*{]|\\)[^|]*"$/;

export interface Range {
  start: number;
  end: number;
}

/** In UTF-16 units, like the tree. */
export interface Match extends Range {
  /** One-based. */
  line: number;
  captures: Map<string, Range[]>;
}

const invalid = (cause: string): ToolError =>
  new ToolError(
    "invalid_query",
    `${cause.replace(/\.$/, "")}. A query looks like ((identifier) @match (#eq? @match "name")).`,
  );

function tokensOf(source: string): string[] {
  return source.match(TOKEN)?.filter((token) => !token.startsWith(";")) ?? [];
}

function checkLimits(source: string): void {
  if (source.length > MAX_QUERY_CHARS) throw invalid(`the query is over ${MAX_QUERY_CHARS} characters`);
  let depth = 0;
  for (const token of tokensOf(source)) {
    if (token === ")" || token === "]") depth--;
    if ((token === "(" || token === "[") && ++depth > MAX_QUERY_DEPTH) {
      throw invalid(`the query nests more than ${MAX_QUERY_DEPTH} levels deep`);
    }
  }
}

/** A compiled query, which holds WebAssembly memory until it is disposed. */
export class StructuralQuery implements Disposable {
  readonly #query: Query;
  readonly #patterns: number[];

  constructor(private readonly syntax: Syntax, private readonly source: string) {
    checkLimits(source);
    try {
      this.#query = new Query(syntax.grammar, source);
    } catch (error) {
      throw invalid(error instanceof Error ? error.message : String(error));
    }
    this.#patterns = Array.from({ length: this.#query.patternCount() }, (_, i) => i);
    // Tree-sitter skips a predicate that it does not know, and a rewrite would then take too much.
    const [unknown] = this.#query.predicates.flat();
    const asserts = [...this.#query.assertedProperties, ...this.#query.refutedProperties].some(Boolean);
    const lacksMatch = this.#patterns.length === 0 || this.#patterns.some((i) => !this.#quantifier(i, "match"));
    if (!unknown && !asserts && !lacksMatch) return;
    this.#query.delete();
    if (lacksMatch) throw invalid("each pattern needs a capture named @match");
    throw invalid(`#${unknown?.operator ?? "is?"} is not supported; use #eq?, #match?, #any-of? or their not- forms`);
  }

  #quantifier(pattern: number, capture: string): CaptureQuantifier | undefined {
    return this.#query.captureQuantifiers[pattern][this.#query.captureNames.indexOf(capture)];
  }

  #literalsOf(pattern: number): string[] | undefined {
    const query = this.#query;
    const tokens = tokensOf(this.source.slice(query.startIndexForPattern(pattern), query.endIndexForPattern(pattern)));
    for (const [at, token] of tokens.entries()) {
      if (!["#eq?", "#any-of?", "#match?"].includes(token)) continue;
      // A predicate on a capture that is absent holds.
      if (this.#quantifier(pattern, tokens[at + 1].slice(1)) !== CaptureQuantifier.One) continue;
      const form = token === "#match?" ? REGEX_START : PLAIN_STRING;
      const literals = tokens.slice(at + 2, tokens.indexOf(")", at)).map((operand) => form.exec(operand)?.[1]);
      if (literals.length > 0 && literals.every((literal) => literal !== undefined)) return literals;
    }
  }

  /** Strings of which a file must hold one in order to match, when the query implies some. */
  literals(): string[] | undefined {
    const each = this.#patterns.map((pattern) => this.#literalsOf(pattern));
    return each.every((literals) => literals !== undefined) ? each.flat() : undefined;
  }

  #run(root: Node): QueryMatch[] {
    const { deadline } = this.syntax;
    const progressCallback = (): boolean => performance.now() > deadline;
    const run = (): QueryMatch[] => this.#query.matches(root, { matchLimit: MAX_OPEN_MATCHES, progressCallback });
    if (!this.source.includes("match?")) return run();
    // A regular expression reports no progress, so V8 is told to end it, once the parser's own code has had time to stop.
    try {
      return runInNewContext("run()", { run }, { timeout: Math.ceil(Math.max(0, deadline - performance.now())) + 300 });
    } catch (error) {
      throw performance.now() > deadline ? outOfTime() : error;
    }
  }

  /** Every match under a node, in source order. */
  matches(root: Node): Match[] {
    const found = this.#run(root);
    if (performance.now() > this.syntax.deadline) throw outOfTime();
    if (this.#query.didExceedMatchLimit()) {
      throw new ToolError("query_too_broad", "the query can match in too many ways. Name node types and fields in it.");
    }
    const distinct = new Map<string, Match>();
    for (const match of found) {
      const captures = new Map<string, Range[]>();
      for (const { name, node } of match.captures) {
        if (!captures.has(name)) captures.set(name, []);
        captures.get(name)!.push({ start: node.startIndex, end: node.endIndex });
      }
      const marked = match.captures.filter(({ name }) => name === "match");
      if (marked.length !== 1) throw invalid(`a match has ${marked.length} @match captures, and needs exactly one`);
      const line = marked[0].node.startPosition.row + 1;
      distinct.set(JSON.stringify([...captures]), { ...captures.get("match")![0], line, captures });
    }
    return [...distinct.values()].sort((a, b) => a.start - b.start || b.end - a.end);
  }

  [Symbol.dispose](): void {
    this.#query.delete();
  }
}
