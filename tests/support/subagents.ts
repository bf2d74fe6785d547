import { join } from "node:path";
import { stringify } from "smol-toml";
import { writeFiles } from "./sandbox_home.ts";
import { workspace } from "./workspace.ts";

export const task = (agent, prompt = "job") => ({ tool: "task", input: { agent, prompt } });
export const bash = (cmd) => ({ tool: "bash", input: { cmd } });
export const offered = ({ tools }) => tools.map(({ name }) => name);

/** The text of the last result in a request. */
export const heard = ({ messages }) => messages.findLast(({ role }) => role === "tool").text;

/** Writes the operator's definitions. One is a file's text, or the fields that differ from the least. */
export function define(home, agents) {
  const least = { system_prompt_file: "prompt.md", max_turns: 9, tools: ["read"] };
  const files = Object.entries(agents).map((
    [name, agent],
  ) => [`${name}.toml`, typeof agent === "string" ? agent : stringify({ agent: { ...least, ...agent } })]);
  writeFiles(join(home, ".config/yuj/agents"), { "prompt.md": "You are a child.", ...Object.fromEntries(files) });
}

/** `worker` shares the workspace and may change it. */
export const WORKER = { read_only: false, tools: ["read", "write", "edit", "bash", "task"] };

/** A session with subagents turned on. Parent and children play the one script, in the order that they are asked. */
export function withSubagents(files, { agents = {}, settings = {}, prepare, ...options } = {}) {
  return workspace(files, {
    ...options,
    settings: { ...settings, tools: { task_enabled: true, file_checkpoints_enabled: false, ...settings.tools } },
    prepare: (place) => (define(place.home, { worker: WORKER, ...agents }), prepare?.(place)),
  });
}

export function childFolder({ env, session }, id = "task-000001") {
  return join(env.XDG_STATE_HOME, "yuj/sessions", session.id, "subagents", id);
}

export function childEvents(repo, id) {
  return Deno.readTextFileSync(join(childFolder(repo, id), "trace.jsonl")).trim().split("\n").map((l) => JSON.parse(l));
}

export const ID = { task_id: "task-000001" };

/** Plays a run in which the shipped `implement` runs one command in its copy. */
export const implement = (repo, cmd) => repo.run([task("implement"), bash(cmd), { text: "Made it." }]);

export function sh(cwd, script) {
  return new TextDecoder().decode(new Deno.Command("sh", { args: ["-ec", script], cwd }).outputSync().stdout);
}
