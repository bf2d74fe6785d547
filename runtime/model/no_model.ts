export const HOW_TO_GET_A_MODEL = `No model is configured. To get one:
  local    start llama-server --jinja, Ollama, LM Studio or vLLM, then run: yuj setup
  hosted   set the key, then run: yuj setup --provider anthropic|openai|openrouter
To see yuj at work without one, run: yuj demo`;
