import { z } from "zod";

const names = z.array(z.string()).default([]);

/** The `[agent]` table. */
export const agentTable = z.strictObject({
  edit_tool: z.enum(["", "search_replace_block", "structured_patch"]).default("")
    .describe("The edit tool of the `mewbo` catalog. Empty chooses by the model's name."),
  lsp: z.strictObject({
    enabled: z.boolean().default(true).describe("In the `mewbo` catalog, use the language servers that are installed."),
  }).prefault({}),
  shell_sandbox: z.boolean().default(true).describe("False turns a `sandbox.backend` of `auto` into `none`."),
  shell_denied_paths: names.describe("Added to `sandbox.unreadable_paths`."),
  tool_search: z.strictObject({
    mode: z.enum(["on", "off", "auto"]).default("on")
      .describe("Whether MCP tools and rarely used ones are withheld until `tool_search` finds them."),
    auto_threshold: z.int().nonnegative().default(25).describe("`auto` withholds them when there are more than this."),
  }).prefault({}),
});

/** The `[llm]` table. */
export const llmTable = z.strictObject({
  structured_patch_models: names.describe("More models that get `file_edit_tool`: names, or `prefix*`."),
});
