import { bash } from "./commands/bash.ts";
import { askUser } from "./conversation/ask_user.ts";
import { done } from "./conversation/done.ts";
import { edit } from "./edit/edit.ts";
import { write } from "./edit/write.ts";
import { envelope } from "./envelope.ts";
import { read } from "./files/read.ts";
import { exitPlanMode } from "./planning/exit_plan_mode.ts";
import type { ToolOutput } from "./result.ts";
import { glob } from "./search/glob.ts";
import { grep } from "./search/grep.ts";
import type { ToolSettings } from "./settings.ts";
import type { Tool } from "./tool.ts";

/** A set of tools, and how their results are worded. */
export interface Catalog {
  /** In the order that the model gets them. */
  tools: Tool[];
  /** Words the result of any tool that has no `render` of its own. */
  render(output: ToolOutput, tool: Tool, settings: ToolSettings): string;
}

/** The part of the `yuj` catalog that needs no switch. */
const USUAL: Catalog = { tools: [bash, read, write, edit, glob, grep, exitPlanMode, askUser, done], render: envelope };

export async function loadCatalog({ tools }: ToolSettings): Promise<Catalog> {
  return tools.catalog === "mewbo"
    ? (await import("./mewbo/catalog.ts")).mewbo
    : (await import("./yuj_catalog.ts")).yujCatalog;
}

/** The catalog, less tools that these settings cannot enable. Most runs are thus spared loading two dozen of them. */
export async function catalogFor(settings: ToolSettings): Promise<Catalog> {
  const { catalog, edit_format, file_checkpoints_enabled: _, ...switches } = settings.tools;
  const isOn = ([key, value]: [string, unknown]): boolean =>
    key.endsWith("_enabled") ? value === true : Object(value).enabled === true;
  const usual = catalog === "yuj" && edit_format === "exact" &&
    !Object.entries({ ...switches, ...settings.lsp }).some(isOn);
  return usual ? USUAL : await loadCatalog(settings);
}

export async function findTool(name: string, settings: ToolSettings): Promise<Tool | undefined> {
  const named = (tool: Tool): boolean => tool.name === name;
  return USUAL.tools.find(named) ?? (await loadCatalog(settings)).tools.find(named);
}
