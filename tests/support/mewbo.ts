import { workspace } from "./workspace.ts";

/** A workspace under the mewbo catalog. `json` gives a call's parsed result. */
export async function mewboWorkspace(files = {}, { settings = {}, ...options } = {}) {
  const agent = { lsp: { enabled: false }, ...settings.agent };
  const tools = { catalog: "mewbo", file_checkpoints_enabled: false, ...settings.tools };
  const repo = await workspace(files, { ...options, settings: { ...settings, agent, tools } });
  return Object.assign(repo, { json: async (tool, input) => JSON.parse((await repo.call(tool, input)).text) });
}

export const parsed = ({ results }) => results.map(({ text }) => JSON.parse(text));
export const names = (tools) => tools.map(({ name }) => name);
export const notices = (events) => events.filter(({ type }) => type === "notice").map(({ text }) => text);
