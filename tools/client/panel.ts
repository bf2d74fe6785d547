import { z } from "zod";
import { ToolError } from "../result.ts";
import { type ComponentName, COMPONENTS, type PanelNode } from "./components.ts";

/** The most nodes in one panel. */
export const MAX_PANEL_NODES = 200;
/** The most levels of nesting in one panel. */
export const MAX_PANEL_DEPTH = 8;
/** The most characters in a panel's JSON. */
export const MAX_PANEL_CHARS = 200_000;

const CONTAINERS = ["Card", "Stack"];
const container = z.object({
  id: z.string().regex(/^[\w-]{1,64}$/).optional(),
  children: z.array(z.unknown()).default([]),
});
const named = z.looseObject({ component: z.enum(Object.keys(COMPONENTS) as ComponentName[]) });

export interface PanelEdit {
  operation: "replace" | "append" | "update";
  /** The new nodes, as the model wrote them. */
  root: unknown[];
  target?: string;
}

/** The panel after the edit. `panel` itself is never changed. A refusal lists every fault. */
export function editPanel(panel: PanelNode[], edit: PanelEdit): PanelNode[] {
  const faults: string[] = [];
  const edited = merge(panel, parseNodes(edit.root, faults), edit, faults);
  const { nodes, depth, containers } = measure(edited);
  if (nodes > MAX_PANEL_NODES) faults.push(`The panel would have more than ${MAX_PANEL_NODES} nodes`);
  if (depth > MAX_PANEL_DEPTH) faults.push(`The panel would have more than ${MAX_PANEL_DEPTH} levels`);
  if (JSON.stringify(withoutIds(edited)).length > MAX_PANEL_CHARS) {
    faults.push(`The panel would have more than ${MAX_PANEL_CHARS} characters`);
  }
  for (const id of new Set(containers.filter((id, index) => containers.indexOf(id) < index))) {
    faults.push(`The id "${id}" would occur more than once in the panel`);
  }
  if (faults.length === 0) return edited;
  throw new ToolError(
    "invalid_panel",
    `The panel is unchanged. Fix these and send it again:\n- ${faults.join("\n- ")}`,
  );
}

export function measure(tree: PanelNode[]): { nodes: number; depth: number; containers: string[] } {
  const total = { nodes: tree.length, depth: 0, containers: [] as string[] };
  for (const { id, children = [] } of tree) {
    const inner = measure(children);
    total.nodes += inner.nodes;
    total.depth = Math.max(total.depth, inner.depth + 1);
    total.containers.push(...id ? [id] : [], ...inner.containers);
  }
  return total;
}

/** The tree as clients get it. */
export function withoutIds(tree: PanelNode[]): PanelNode[] {
  return tree.map(({ id: _, ...node }) => node.children ? { ...node, children: withoutIds(node.children) } : node);
}

/** Reads one node and one level past the limits, which is enough to refuse. A faulty node still takes its place. */
function parseNodes(root: unknown[], faults: string[]): PanelNode[] {
  let count = 0;
  const check = <T>(schema: z.ZodType<T>, given: unknown, at: string): T | undefined => {
    const { data, error } = schema.safeParse(given);
    for (const { path, message } of error?.issues ?? []) faults.push(`${[at, ...path].join(".")}: ${message}`);
    return data;
  };
  const parseNode = (given: unknown, at: string, depth: number): PanelNode => {
    const { component, ...fields } = check(named, given, at) ?? { component: "Divider" };
    const schema: z.ZodType = COMPONENTS[component];
    if (!CONTAINERS.includes(component)) return { component, props: check(schema, fields, at) } as PanelNode;
    const { id, children, ...own } = fields;
    const props = check(schema, own, at);
    const inner = check(container, { id, children }, at);
    const list = parseList(Array.isArray(children) ? children : [], `${at}.children`, depth + 1);
    return { component, props, children: list, id: inner?.id } as PanelNode;
  };
  const parseList = (list: unknown[], at: string, depth: number): PanelNode[] => {
    const nodes: PanelNode[] = [];
    while (nodes.length < list.length && depth <= MAX_PANEL_DEPTH + 1 && count++ <= MAX_PANEL_NODES) {
      nodes.push(parseNode(list[nodes.length], `${at}.${nodes.length}`, depth));
    }
    return nodes;
  };
  return parseList(root, "root", 1);
}

function merge(
  panel: PanelNode[],
  nodes: PanelNode[],
  { operation, target }: PanelEdit,
  faults: string[],
): PanelNode[] {
  if (operation === "replace") {
    if (target !== undefined) faults.push('target: "replace" redraws the whole panel and takes no target');
    return nodes;
  }
  if (operation === "update" && nodes.length !== 1) faults.push('root: "update" takes exactly one node');
  if (target === undefined) {
    if (operation === "append") return [...panel, ...nodes];
    faults.push('target: "update" needs the id of the container to swap');
    return nodes;
  }
  const { containers } = measure(panel);
  if (!containers.includes(target)) {
    faults.push(`target: The panel has no container "${target}". Its ids are: ${containers.join(", ") || "(none)"}`);
  }
  const visit = (node: PanelNode): PanelNode[] => {
    if (!node.children) return [node];
    if (node.id !== target) return [{ ...node, children: node.children.flatMap(visit) }];
    return operation === "update" ? nodes : [{ ...node, children: [...node.children, ...nodes] }];
  };
  return panel.flatMap(visit);
}
