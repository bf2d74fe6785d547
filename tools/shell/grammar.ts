import type { Node } from "web-tree-sitter";
import { loadGrammar, parse } from "../syntax/tree_sitter.ts";
import { RESERVED } from "./plain.ts";
import type { Redirect, Span, Word } from "./types.ts";
import { isAssignment, type Reading, simpleCommand, wordAt } from "./words.ts";

/** The deepest syntax tree of a command that is read, in levels. Each `&&` of a chain is a level. */
export const MAX_TREE_DEPTH = 400;
/** A substitution counts for more, since each one around a word reads that word again. */
const SUBSTITUTION_LEVELS = 24;

const bash = await loadGrammar("bash");

const SIMPLE = ["command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments"];
const STATEMENT =
  /^(?:command|pipeline|list|subshell|function_definition|.*_command|.*_statement|variable_assignments?)$/;
const LITERAL = ["raw_string", "ansi_c_string", "comment", "heredoc_start", "heredoc_end"];
const SUBSTITUTION = /\\.|`((?:\\.|[^`\\])*)`|\$\(\([^()`]*\)\)|\$\(([^()]*)\)|(`|\$\()/gs;
const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)/gs;
const MISREAD = "the command uses syntax that cannot be read with certainty";

/** What a statement takes over from those around it. */
interface Setting {
  redirects: Redirect[];
  readsPipe: boolean;
  depth: number;
  /** Arguments that follow a redirection, which the grammar hangs on the redirection. */
  strays: Node[];
}

const spanOf = (node: Node): Span => ({ start: node.startIndex, end: node.endIndex });
const isRedirect = (node: Node): boolean => node.type.endsWith("_redirect");
const inside = ({ depth }: Setting): Setting => ({
  redirects: [],
  readsPipe: false,
  depth: depth + SUBSTITUTION_LEVELS,
  strays: [],
});

/** The grammar reads these unlike bash, so it gets a copy of equal length in which they are harmless. */
function disguise(source: string): string {
  return source
    .replace(/[\r\f\v]|(?<=\n)\\(?=\w)|(?<=[ \t])-(?= \d?[<>])|\$(?=\|)/g, "_")
    .replace(/\\./g, (pair) => /[ \t]/.test(pair) ? "__" : pair)
    .replace(/#(?<=[^\s;&|()<>](?:\\\n)+#)/g, "_")
    .replace(/(?<!<)<>/g, ">>")
    .replace(/(<<-?['"]?\w+['"]? )2>&1(?= \|)/g, "$1    ");
}

class TreeReader {
  readonly reading: Reading = { commands: [], scripts: [], single: false };
  /** Offsets at which bash ends a command and the grammar did not. */
  readonly missedBreaks: number[] = [];

  constructor(private readonly source: string) {}

  private textOf(node: Node): string {
    return this.source.slice(node.startIndex, node.endIndex);
  }

  statement(node: Node, outer: Setting): void {
    const setting = { ...outer, depth: outer.depth + 1 };
    if (setting.depth > MAX_TREE_DEPTH) {
      this.reading.problem = "the command nests or chains too deeply";
      return;
    }
    const { type, children } = node;
    if (SIMPLE.includes(type) || type === "test_command") return this.simple(node, setting);
    if (type === "redirected_statement" || type === "function_definition") return this.redirected(node, setting);
    if (type === "command_substitution" || type === "process_substitution") return this.value(node, setting);
    const isChain = type === "list" || type === "pipeline" || type === "negated_command";
    if (!isChain && setting.strays.length > 0) this.reading.problem = MISREAD;
    let { readsPipe } = setting;
    children.forEach((child, i) => {
      readsPipe ||= type === "pipeline" && (child.type === "|" || child.type === "|&");
      // The grammar can nest "b && c" inside the pipeline of "a | b && c".
      if (type === "list" && i > 0 && node.parent?.type === "pipeline") readsPipe = false;
      if (!child.isNamed) return;
      if (isRedirect(child)) return this.redirected(child, setting);
      if (!STATEMENT.test(child.type) && !/_clause$|^(?:do_group|case_item|ERROR)$/.test(child.type)) {
        return this.value(child, setting);
      }
      this.statement(child, {
        ...setting,
        readsPipe,
        strays: isChain && i === children.length - 1 ? setting.strays : [],
      });
    });
  }

  /** The grammar hangs a redirection on the whole chain before it; bash gives it to the last command. */
  private redirected(node: Node, setting: Setting): void {
    const nodes = isRedirect(node) ? [node] : node.children.filter(isRedirect);
    const strays = [...setting.strays];
    if (node.type === "redirected_statement") this.findMissedBreaks(node.children);
    const own = nodes.flatMap((redirect) => this.redirects(redirect, strays));
    const last = { ...setting, strays, redirects: [...setting.redirects, ...own] };
    const body = node.childForFieldName("body");
    if (body) this.chain(body, setting, last);
    else this.add(node, strays, last);
    for (const redirect of nodes) this.value(redirect, setting);
  }

  private chain(node: Node, setting: Setting, last: Setting): void {
    while (node.type === "list" || node.type === "pipeline") {
      const links = node.namedChildren;
      const piped = node.type === "pipeline";
      links.slice(0, -1).forEach((link, i) => {
        this.statement(link, { ...setting, strays: [], readsPipe: setting.readsPipe || (piped && i > 0) });
      });
      last = { ...last, readsPipe: last.readsPipe || piped };
      setting = { ...setting, readsPipe: last.readsPipe };
      node = links.at(-1)!;
    }
    this.statement(node, last);
  }

  private redirects(node: Node, strays: Node[]): Redirect[] {
    const { children } = node;
    const token = children.find((child) => !child.isNamed);
    const operator = token ? this.textOf(token) : "";
    const number = node.childForFieldName("descriptor");
    const redirect: Redirect = { operator, ...number && { descriptor: Number(number.text) }, writes: false };
    if (node.type === "heredoc_redirect") {
      const [start, body, end] = ["start", "body", "end"].map((part) =>
        children.find((c) => c.type === `heredoc_${part}`)
      );
      const lineStart = (at: number): number => this.source.lastIndexOf("\n", at - 1) + 1;
      const text = body && end ? this.source.slice(this.bodyStart(body), lineStart(end.startIndex)) : "";
      redirect.body = operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
      if (start) redirect.target = wordAt(this.source, spanOf(start));
      strays.push(...node.childrenForFieldName("argument"));
      return [redirect, ...children.filter(isRedirect).flatMap((inner) => this.redirects(inner, strays))];
    }
    this.findMissedBreaks(children);
    const operands = children.filter((child) => child.startIndex >= (token?.endIndex ?? 0));
    const [target] = operator.endsWith("&-") ? [] : this.words(operands);
    strays.push(...operands.filter((operand) => operand.startIndex >= (target?.end ?? 0)));
    if (!target) return [redirect];
    if (operator === "<<<") return [{ ...redirect, target, body: `${target.value}\n` }];
    const writes = operator.includes(">") && !(operator === ">&" && /^\d*-?$/.test(target.value));
    return [{ ...redirect, target, writes }];
  }

  /** The grammar's body starts after any blank space; the real one starts after the line that asks for it. */
  private bodyStart(body: Node): number {
    const newline = this.source.indexOf("\n", body.previousSibling!.endIndex);
    return newline < 0 ? body.startIndex : Math.min(newline + 1, body.startIndex);
  }

  /** After a long pipeline, the grammar runs the next line into the last command. */
  private findMissedBreaks(children: Node[]): void {
    const parts = children.filter(({ type }) => type !== "comment");
    for (let i = 1; i < parts.length; i++) {
      const { endIndex } = parts[i - 1];
      const gap = this.source.slice(endIndex, parts[i].startIndex + 1).replaceAll("\\\n", "");
      if (gap.includes("\n")) this.missedBreaks.push(endIndex);
    }
  }

  /** Joins the nodes that bash reads as one word. */
  private words(nodes: Node[]): Word[] {
    const spans: Span[] = [];
    for (const node of nodes.toSorted((a, b) => a.startIndex - b.startIndex)) {
      const last = spans.at(-1);
      const { start, end } = spanOf(node);
      const gap = last ? this.source.slice(last.end, start).replaceAll("\\\n", "") : " ";
      if (last && gap === "") last.end = end;
      else spans.push({ start, end });
    }
    return spans.map((span) => wordAt(this.source, span));
  }

  private simple(node: Node, setting: Setting): void {
    const { children, type } = node;
    const strays = [...setting.strays];
    const redirects = [...setting.redirects, ...children.filter(isRedirect).flatMap((r) => this.redirects(r, strays))];
    if (type !== "test_command") this.findMissedBreaks(children);
    // To bash, "[" is a program like any other, so operators after it keep their usual meaning.
    else if (children[0].type === "[" && /[\n&|<>]/.test(this.textOf(node).replace(QUOTED, ""))) {
      this.reading.problem = MISREAD;
    }
    let levels = 0;
    const operands = (part: Node): Node[] =>
      /_expression$/.test(part.type) && ++levels < MAX_TREE_DEPTH ? part.children.flatMap(operands) : [part];
    const parts = type === "variable_assignment" ? [node] : children.filter((child) => !isRedirect(child));
    const words = type === "test_command" ? parts.flatMap(operands) : parts;
    this.add(node, [...words.filter((word) => word.type !== "comment"), ...strays], { ...setting, redirects });
    for (const child of children) this.value(child, setting);
  }

  private add(node: Node, parts: Node[], { redirects, readsPipe }: Setting): void {
    const sourceOf = ({ start, end }: Span): string => this.source.slice(start, end);
    // The grammar takes the 0 of "0<file" for an argument.
    const all = this.words(parts).filter((word) =>
      !/^\d+$/.test(sourceOf(word)) || !/[<>]/.test(this.source[word.end] ?? "")
    );
    const named = all.findIndex((word) => !isAssignment(sourceOf(word)));
    const [assignments, words] = named < 0 ? [all, []] : [all.slice(0, named), all.slice(named)];
    if (node.type === "command" && words[0] && RESERVED.test(sourceOf(words[0]))) this.reading.problem = MISREAD;
    this.reading.commands.push(simpleCommand(this.source, { words, assignments, redirects, readsPipe }, spanOf(node)));
  }

  /** Finds the commands inside a word or a redirection. */
  private value(root: Node, setting: Setting): void {
    const pending = [root];
    for (let node; (node = pending.pop());) {
      const { type } = node;
      if (!node.isNamed || LITERAL.includes(type)) {
        // Inside double quotes, ${x:-'$(a)'} runs a.
        if (type === "raw_string" && node.parent?.type === "expansion") this.scan(spanOf(node));
      } else if (type === "heredoc_body") this.heredoc(node, pending);
      else if (type === "command_substitution" && /^\s*\$?`/.test(this.textOf(node))) this.scan(spanOf(node));
      else if (type === "command_substitution" || type === "process_substitution") {
        for (const child of node.namedChildren) {
          if (isRedirect(child)) this.redirected(child, inside(setting));
          else this.statement(child, inside(setting));
        }
      } else if (STATEMENT.test(type) && type !== "variable_assignment") this.statement(node, inside(setting));
      else if (node.childCount === 0) this.scan(spanOf(node));
      else pending.push(...node.children.toReversed());
    }
  }

  private heredoc(body: Node, pending: Node[]): void {
    const delimiter = body.parent!.children.find((child) => child.type === "heredoc_start");
    if (delimiter && /['"\\]/.test(this.textOf(delimiter))) return;
    let start = body.startIndex;
    for (const child of body.namedChildren.filter(({ type }) => type === "command_substitution")) {
      this.scan({ start, end: child.startIndex });
      pending.push(child);
      start = child.endIndex;
    }
    this.scan({ start, end: body.endIndex });
  }

  /** Finds substitutions in text where the grammar misses or misreads them, as it does most backquotes. */
  private scan({ start, end }: Span): void {
    for (const match of this.source.slice(start, end).matchAll(SUBSTITUTION)) {
      const [whole, backquoted, parenthesized, unmatched] = match;
      if (unmatched) return void (this.reading.problem = MISREAD);
      const value = backquoted?.replace(/\\([$`\\])/g, "$1") ?? parenthesized;
      const at = start + match.index;
      if (value) this.reading.scripts.push({ value, expands: false, start: at, end: at + whole.length });
    }
  }
}

/** Reads any command with the bash grammar, until `deadline` on the `performance` clock. */
export function readWithGrammar(source: string, deadline: number, copy = disguise(source)): Reading {
  const reader = new TreeReader(source);
  using tree = parse(bash, copy, deadline);
  if (!tree) return { ...reader.reading, problem: "the command takes too long to parse" };
  const root = tree.rootNode;
  reader.statement(root, { redirects: [], readsPipe: false, depth: 0, strays: [] });
  if (reader.missedBreaks.length > 0) {
    const letters = copy.split("");
    for (const at of reader.missedBreaks) letters[at] = ";";
    const mended = letters.join("");
    if (mended !== copy && performance.now() < deadline) return readWithGrammar(source, deadline, mended);
    reader.reading.problem = MISREAD;
  }
  const [first, ...rest] = root.children.filter(({ type }) => type !== "comment");
  const single = rest.length === 0 && SIMPLE.includes(first?.type);
  return { ...reader.reading, single, ...root.hasError && { problem: "the command has a syntax error" } };
}
