function bareName(model: string): string {
  return model.toLowerCase().split("/").at(-1)!;
}

/** The value of `agent.edit_tool` that suits a model. `listed` is `llm.structured_patch_models`. */
export function editToolFor(model: string, listed: string[]): "search_replace_block" | "structured_patch" {
  const name = bareName(model);
  const matches = (entry: string): boolean =>
    entry.endsWith("*") ? name.startsWith(entry.slice(0, -1)) : name === entry;
  const structured = /^(gpt-5|codex|o\d)|gpt-4/.test(name) || listed.map(bareName).some(matches);
  return structured ? "structured_patch" : "search_replace_block";
}
