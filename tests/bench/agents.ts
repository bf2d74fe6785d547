// How each measured agent is installed, configured and made to call its tools.
import { PROJECT } from "../support/cli.ts";
import { sse } from "../support/model_server.ts";

/** No agent shortens its context in a window of this size. */
const WINDOW = 1_000_000;

export const yuj = {
  name: "yuj",
  argv: (_, task) => [Deno.execPath(), "run", "-A", `${PROJECT}mod.ts`, "run", task],
  files: (url) => ({
    ".config/yuj/config.toml":
      `server.base_url = "${url}"\nmodel = { name = "m", context_size = ${WINDOW} }\nloop.max_turns = 0\n`,
  }),
  shell: (cmd) => ({ tool: "bash", input: { cmd } }),
  read: (path) => ({ tool: "read", input: { path } }),
};

/** By default Codex offers one free-form tool, whose input is a script. */
function codexScript(cmd) {
  const input = `text((await tools.exec_command(${JSON.stringify({ cmd })})).output);`;
  const item = { type: "custom_tool_call", call_id: `call_${crypto.randomUUID()}`, name: "exec", input };
  return sse(
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id: "r", output: [item] } },
  );
}

export const PEERS = [{
  name: "Codex",
  package: "@openai/codex@0.177.3",
  argv: (bin, task) => [`${bin}/codex`, "exec", task],
  files: (url) => ({
    ".codex/config.toml": [
      'sandbox_mode = "workspace-write"',
      'model_provider = "scripted"',
      `model_providers.scripted = { name = "scripted", base_url = "${url}", wire_api = "responses" }`,
      'otel.metrics_exporter = "none"',
      ...["check_for_update_on_startup", "analytics.enabled", "feedback.enabled", "features.plugins"]
        .map((key) => `${key} = false`),
    ].join("\n"),
  }),
  shell: codexScript,
  read: (path) => codexScript(`cat ${path}`),
}, {
  name: "pi",
  package: "@earendil-works/pi-coding-agent@1.10.0",
  argv: (bin, task) => [`${bin}/pi`, "--provider", "scripted", "--model", "m", "-p", task],
  env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
  files(baseUrl) {
    const scripted = {
      baseUrl,
      api: "openai-completions",
      apiKey: "none",
      models: [{ id: "m", contextWindow: WINDOW }],
    };
    return { ".pi/agent/models.json": JSON.stringify({ providers: { scripted } }) };
  },
  shell: (command) => ({ tool: "bash", input: { command } }),
  read: (path) => ({ tool: "read", input: { path } }),
}];

/** Installs the peers from npm, if they are not there yet, and gives the folder of their programs. */
export async function installPeers(folder) {
  const args = ["install", "--silent", "--ignore-scripts", "--prefix", folder, ...PEERS.map((peer) => peer.package)];
  if (!(await new Deno.Command("npm", { args }).spawn().status).success) {
    throw new Error("npm could not install the peers.");
  }
  return Deno.realPathSync(`${folder}/node_modules/.bin`);
}
