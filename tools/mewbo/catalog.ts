import type { Catalog } from "../catalog.ts";
import { updateTodos } from "../planning/update_todos.ts";
import { lspTool } from "../lsp/lsp_tool.ts";
import { applySubagent } from "../subagents/apply_subagent.ts";
import { subagentChanges } from "../subagents/subagent_changes.ts";
import { task } from "../subagents/task.ts";
import { editBlock } from "./edit_block.ts";
import { fileEdit } from "./file_edit.ts";
import { jsonResult } from "./json_result.ts";
import { listDir } from "./list_dir.ts";
import { readFile } from "./read_file.ts";
import { shellTool } from "./shell.ts";
import { shellSession } from "./shell_session.ts";

export const mewbo: Catalog = {
  tools: [
    readFile,
    listDir,
    editBlock,
    fileEdit,
    shellTool,
    shellSession,
    updateTodos,
    lspTool,
    task,
    subagentChanges,
    applySubagent,
  ],
  render: jsonResult,
};
