import type { PanelNode } from "./components.ts";

/** A panel for surfaces that cannot draw. */
export function panelText(tree: PanelNode[]): string {
  return tree.map(nodeText).filter((text) => text !== "").join("\n");
}

function nodeText({ component, props, children = [] }: PanelNode): string {
  switch (component) {
    case "Text":
      return props.value;
    case "Heading":
      return `${"#".repeat(props.level + 1)} ${props.value}`;
    case "Card":
      return [props.title, panelText(children).replace(/^(?=.)/gm, "  ")].filter(Boolean).join("\n");
    case "Stack":
      return panelText(children);
    case "Badge":
      return `[${props.label}]`;
    case "KeyValue":
      return props.items.map(({ label, value }) => `${label}: ${value}`).join("\n");
    case "Table":
      return [props.columns, props.columns.map(() => "---"), ...props.rows].map(tableRow).join("\n");
    case "CodeBlock": {
      const longest = Math.max(2, ...(props.code.match(/`+/g) ?? []).map((run) => run.length));
      const fence = "`".repeat(longest + 1);
      return `${fence}${props.language ?? ""}\n${props.code}\n${fence}`;
    }
    case "Alert":
      return `${props.variant.toUpperCase()}: ${props.title ? `${props.title} — ` : ""}${props.body}`;
    case "Divider":
      return "---";
    case "Link":
      return `${props.label} (${props.href})`;
  }
}

function tableRow(cells: string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replace(/\r\n?|\n/g, " ")).join(" | ")} |`;
}
