import { loadCatalog } from "../../tools/catalog.ts";
import type { Offer, Tool } from "../../tools/tool.ts";
import type { Agent } from "./agent.ts";
import { FEATURES } from "./features.ts";

/** Every tool that the session has, offered or not. */
export async function enabledTools(agent: Agent): Promise<Tool[]> {
  const { settings, profile, options } = agent;
  const tools = { ...settings.tools, edit_format: settings.tools.edit_format || profile.edit_format };
  const offer: Offer = { settings: { ...settings, tools }, searchPath: agent.env.PATH, operator: !options.unattended };
  const all = [...(await loadCatalog(settings)).tools];
  for (const feature of FEATURES) if (feature.tools) all.push(...await feature.tools(agent));
  const allowed = (tool: Tool): boolean => tool.essential || (options.allowedTools?.includes(tool.name) ?? true);
  return all.filter((tool) => (tool.enabled?.(offer) ?? true) && allowed(tool));
}

/** The tools that the next request offers. */
export async function offeredTools(agent: Agent): Promise<Tool[]> {
  let tools = await enabledTools(agent);
  for (const feature of FEATURES) if (feature.narrow) tools = await feature.narrow(tools, agent);
  return tools;
}
