import type { SettingsLayer } from "../session/events.ts";

export const HOW_TO_GET_A_MODEL = `No model is configured. To get one:
  local    start llama-server --jinja, Ollama, LM Studio or vLLM, then run: yuj setup
  hosted   set the key, then run: yuj setup --provider anthropic|openai|openrouter
To see yuj at work without one, run: yuj demo`;

/** Whether the operator has named a server or a model. */
export function choosesModel(layer: SettingsLayer): boolean {
  const { server, model } = layer as { server?: SettingsLayer; model?: SettingsLayer };
  return Boolean(server?.base_url || server?.provider || model?.name);
}
