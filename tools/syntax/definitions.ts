import type { Node } from "web-tree-sitter";
import { RULES, type Rules } from "./definition_rules.ts";
import type { LanguageName } from "./languages.ts";

const SIGNATURE_CHARS = 160;
const NAME_TYPE = /identifier(?:_pattern)?$/;

export interface Definition {
  line: number;
  /** How many definitions lie around it. */
  depth: number;
  names: string[];
  signature: string;
}

export interface Occurrence {
  line: number;
  kind: "def" | "ref";
  /** A definition's header, or the line of a reference. */
  signature: string;
}

type Roles = Map<string, { role: keyof Rules; field: string }>;

function rolesOf(language: LanguageName): Roles {
  return new Map(
    Object.entries(RULES[language]).flatMap(([role, entries]) =>
      entries.map((entry: string) => {
        const [type, field = "name"] = entry.split(".");
        return [type, { role, field }];
      })
    ),
  );
}

function oneLine(content: string, start: number, end: number): string {
  const text = content.slice(start, Math.min(end, start + 20 * SIGNATURE_CHARS)).replace(/\s+/g, " ")
    .replace(/([([]) |,? ([)\]])/g, "$1$2").trim();
  return (text.length > SIGNATURE_CHARS ? `${text.slice(0, SIGNATURE_CHARS)}…` : text).toWellFormed();
}

function lineAround(content: string, at: number): string {
  const from = Math.max(0, at - SIGNATURE_CHARS / 2);
  const start = from + content.slice(from, at).lastIndexOf("\n") + 1;
  return oneLine(content, start, start + content.slice(start, start + 2 * SIGNATURE_CHARS).split("\n")[0].length);
}

/** A function's or type's header up to its body; of anything else, the line that names it. */
function signatureOf(node: Node, name: Node | undefined, role: keyof Rules, content: string): string {
  if (role === "imports") return oneLine(content, node.startIndex, node.endIndex);
  const hasBlock = role !== "variables" && (role === "functions" || node.childForFieldName("body"));
  if (!hasBlock || node.type === "macro_definition") {
    return lineAround(content, (name ?? node).startIndex).replace(/ ?[{;,]$/, "");
  }
  const { children } = node;
  // Decorators and annotations would crowd out the name.
  const [first] = children.flatMap((child) => child.type === "modifiers" ? child.children : [child])
    .filter(({ type }) => !/decorator|annotation$|comment/.test(type));
  const body = children.find(({ type }) => type === ":") ?? node.childForFieldName("body");
  return oneLine(content, first.startIndex, body?.startIndex ?? node.endIndex).replace(/;$/, "");
}

/** The name in `exports.name = function () {}` and the like. */
function assignedName(closure: Node): Node | undefined {
  const parent = closure.parent;
  const target = parent?.type === "assignment_expression" ? parent.childForFieldName("left") : undefined;
  return closure.childForFieldName("name") ?? target?.childForFieldName("property") ?? undefined;
}

function holdsFunction(variable: Node, roles: Roles): boolean {
  return roles.get(variable.childForFieldName("value")?.type ?? "")?.role === "closures";
}

/** The imports, constants, types and functions of a file, in source order. */
export function outline(root: Node, content: string, language: LanguageName): Definition[] {
  const roles = rolesOf(language);
  const definitions: Definition[] = [];
  const open: { end: number; role: keyof Rules }[] = [];
  for (const node of root.descendantsOfType([...roles.keys()])) {
    while (open.length > 0 && open.at(-1)!.end <= node.startIndex) open.pop();
    if (!node.isNamed || open.at(-1)?.role === "functions") continue;
    let { role, field } = roles.get(node.type)!;
    const names = role === "closures" ? [assignedName(node) ?? []].flat() : node.childrenForFieldName(field);
    const isFunction = role === "closures" ? names.length > 0 : role === "variables" && holdsFunction(node, roles);
    const isLocal = role === "variables" && !isFunction && open.some((outer) => outer.role === "closures");
    if (isFunction || role !== "closures" && !isLocal) {
      definitions.push({
        line: (names[0] ?? node).startPosition.row + 1,
        depth: open.filter((outer) => outer.role === "containers").length,
        names: names.map((name) => name.text),
        signature: signatureOf(node, names[0], isFunction ? "variables" : role, content),
      });
    }
    if (isFunction) role = "functions";
    if (role !== "variables" && role !== "imports") open.push({ end: node.endIndex, role });
  }
  return definitions;
}

function isLocal(node: Node, roles: Roles): boolean {
  for (let outer = node.parent; outer; outer = outer.parent) {
    const role = roles.get(outer.type)?.role;
    if (role === "functions" || role === "closures" || role === "containers") return role !== "containers";
  }
  return false;
}

function asDefinition(name: Node, roles: Roles, content: string): string | undefined {
  const parent = name.parent!;
  const assigned = parent.type === "member_expression" && parent.parent?.childForFieldName("right");
  const closure = assigned || parent;
  if (roles.get(closure.type)?.role === "closures") {
    return assignedName(closure)?.id === name.id ? signatureOf(closure, name, "variables", content) : undefined;
  }
  const rule = roles.get(parent.type);
  if (!rule || rule.role === "imports") return undefined;
  if (!parent.childrenForFieldName(rule.field).some(({ id }) => id === name.id)) return undefined;
  if (rule.role === "variables" && !holdsFunction(parent, roles) && isLocal(parent, roles)) return undefined;
  return signatureOf(parent, name, rule.role, content);
}

/** Each use of a name in code, leaving out comments and strings. Only the places where its text occurs are visited. */
export function* occurrences(
  root: Node,
  content: string,
  language: LanguageName,
  symbol: string,
): Generator<Occurrence> {
  const roles = rolesOf(language);
  for (let at = content.indexOf(symbol); at >= 0; at = content.indexOf(symbol, at + symbol.length)) {
    if (/\w/.test((content[at - 1] ?? "") + (content[at + symbol.length] ?? ""))) continue;
    const node = root.descendantForIndex(at, at + symbol.length);
    if (node?.startIndex !== at || node.endIndex !== at + symbol.length || !NAME_TYPE.test(node.type)) continue;
    const signature = asDefinition(node, roles, content);
    const line = node.startPosition.row + 1;
    yield signature ? { line, kind: "def", signature } : { line, kind: "ref", signature: lineAround(content, at) };
  }
}
