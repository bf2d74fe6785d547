import { loadCatalog } from "../../tools/catalog.ts";
import { editToolFor } from "../../tools/mewbo/edit_choice.ts";
import type { Offer, Tool } from "../../tools/tool.ts";
import { inPlanMode } from "../guidance/plan_mode.ts";
import type { Agent } from "./agent.ts";
import { FEATURES } from "./features.ts";

/** Plan mode keeps `write` to the plan file, and cannot end without it. */
export function isAllowed({ name, essential }: Tool, agent: Agent): boolean {
  return essential || (agent.options.allowedTools?.includes(name) ?? true) || (name === "write" && inPlanMode(agent));
}

/** Every tool that the session has, offered or not. */
export async function enabledTools(agent: Agent): Promise<Tool[]> {
  const { settings, profile, options } = agent;
  const tools = { ...settings.tools, edit_format: settings.tools.edit_format || profile.edit_format };
  const model = options.model?.name ?? (settings.model.name || (agent.trace.last("run_start")?.model ?? ""));
  const edit_tool = settings.agent.edit_tool || editToolFor(model, settings.llm.structured_patch_models);
  const filled = { ...settings, tools, agent: { ...settings.agent, edit_tool } };
  const offer: Offer = { settings: filled, env: agent.env, operator: !options.unattended };
  const usable = (tool: Tool): boolean => (tool.enabled?.(offer) ?? true) && isAllowed(tool, agent);
  const all = (await loadCatalog(settings)).tools.filter(usable);
  for (const feature of FEATURES) if (feature.tools) all.push(...(await feature.tools(agent, all)).filter(usable));
  return all;
}

/** The tools that the next request offers. */
export async function offeredTools(agent: Agent): Promise<Tool[]> {
  let tools = await enabledTools(agent);
  for (const feature of FEATURES) if (feature.narrow) tools = await feature.narrow(tools, agent);
  return tools;
}
