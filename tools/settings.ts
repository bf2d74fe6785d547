import { z } from "zod";

export const seconds = z.number().positive().max(2_000_000);
export const count = z.int().nonnegative();
export const positive = z.int().positive();

export function flag(initial: boolean, description: string): z.ZodDefault<z.ZodBoolean> {
  return z.boolean().default(initial).describe(description);
}

const tools = z.strictObject({
  bash_timeout: seconds.default(120).describe("Seconds that a command may run."),
  grep_timeout: seconds.default(30).describe("Seconds that a search may take."),
  edit_format: z.enum(["", "exact", "apply_patch", "udiff", "whole"]).default("")
    .describe("How the model edits files. Empty takes the profile's format."),
  grep_max_matches_per_page: positive.default(25).describe("Lines on one page of `grep`."),
  glob_max_matches_per_page: positive.default(25).describe("Paths on one page of `glob`."),
  glob_max_listed_paths: count.default(1000).describe("A glob that matches more is refused. 0 is no limit."),
  glob_refuse_unscoped_recursive: flag(false, "Refuse a glob that starts with `**/` at the root."),
  notebook_edit_enabled: flag(false, "Offer `notebook_edit`."),
  structural_enabled: flag(false, "Offer `structural_search` and `structural_edit`."),
  structural_max_files: positive.default(1000).describe("Files that one structural search parses."),
  structural_max_matches: positive.default(100).describe("Matches that one structural search collects."),
  structural_matches_per_page: positive.default(25).describe("Matches on one page of `structural_search`."),
  structural_max_file_bytes: positive.default(4_194_304).describe("A larger file is not parsed."),
  ast_search_enabled: flag(false, "Let `list_definitions` search a whole repository."),
  ast_search_max_rows: positive.default(1000).describe("Rows that one repository-wide lookup collects."),
  list_definitions: z.strictObject({ enabled: flag(false, "Offer `list_definitions`.") }).prefault({}),
  background_enabled: flag(false, "Let `bash` start background commands, and offer `bash_poll` and `bash_kill`."),
  background_max_procs: positive.default(4).describe("Background commands that may be live at once."),
  background_poll_timeout: seconds.default(300).describe("The longest wait of `bash_poll`, in seconds."),
  terminal_enabled: flag(false, "Offer `terminal_start` and `terminal_io` in sessions with an operator."),
  terminal_read_timeout: seconds.default(5).describe("The longest wait of `terminal_io`, in seconds."),
  terminal_max_lifetime: seconds.default(900).describe("Seconds after which a terminal is stopped."),
  terminal_max_output_bytes: positive.default(1_000_000).describe("A terminal that prints more is stopped."),
  terminal_max_input_chars: positive.default(16_384).describe("The longest input to a terminal."),
  run_tests: z.strictObject({
    enabled: flag(false, "Offer `run_tests`."),
    timeout: seconds.default(240).describe("Seconds that a test run may take."),
  }).prefault({}),
  exec_cell_enabled: flag(false, "Code mode: the model writes programs that call tools."),
  exec_cell_language: z.enum(["typescript", "python"]).default("typescript").describe("The language of cells."),
  exec_cell_timeout: seconds.default(30).describe("Seconds that a cell may take, its inner calls included."),
  unified_envelope: z.strictObject({ enabled: flag(false, "Wrap results in `<tool_result>`.") }).prefault({}),
});

/** The settings tables that tools read. They cross into the sandbox, so they hold no secret. */
export const toolSettings = z.object({ tools: tools.prefault({}) });

export type ToolSettings = z.infer<typeof toolSettings>;
