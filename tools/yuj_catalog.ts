import type { Catalog } from "./catalog.ts";
import { execCell } from "./cells/exec_cell.ts";
import { getFunctionDetails } from "./cells/get_function_details.ts";
import { listFunctions } from "./cells/list_functions.ts";
import { bash } from "./commands/bash.ts";
import { bashKill } from "./commands/bash_kill.ts";
import { bashPoll } from "./commands/bash_poll.ts";
import { terminalIo } from "./commands/terminal_io.ts";
import { terminalStart } from "./commands/terminal_start.ts";
import { askUser } from "./conversation/ask_user.ts";
import { done } from "./conversation/done.ts";
import { applyPatch } from "./edit/apply_patch.ts";
import { edit } from "./edit/edit.ts";
import { notebookEdit } from "./edit/notebook_edit.ts";
import { udiff } from "./edit/udiff.ts";
import { write } from "./edit/write.ts";
import { envelope } from "./envelope.ts";
import { read } from "./files/read.ts";
import { lsp } from "./lsp/lsp.ts";
import { checkpoint } from "./planning/checkpoint.ts";
import { exitPlanMode } from "./planning/exit_plan_mode.ts";
import { loadTools } from "./planning/load_tools.ts";
import { rewind } from "./planning/rewind.ts";
import { think } from "./planning/think.ts";
import { writeTodos } from "./planning/write_todos.ts";
import { glob } from "./search/glob.ts";
import { grep } from "./search/grep.ts";
import { applySubagent } from "./subagents/apply_subagent.ts";
import { subagentChanges } from "./subagents/subagent_changes.ts";
import { task } from "./subagents/task.ts";
import { listDefinitions } from "./syntax/list_definitions.ts";
import { structuralEdit } from "./syntax/structural_edit.ts";
import { structuralSearch } from "./syntax/structural_search.ts";
import { runTests } from "./testing/run_tests.ts";

export const yujCatalog: Catalog = {
  tools: [
    bash,
    bashPoll,
    bashKill,
    read,
    write,
    edit,
    notebookEdit,
    structuralEdit,
    glob,
    grep,
    writeTodos,
    checkpoint,
    rewind,
    runTests,
    listDefinitions,
    structuralSearch,
    applyPatch,
    udiff,
    lsp,
    exitPlanMode,
    think,
    loadTools,
    task,
    subagentChanges,
    applySubagent,
    askUser,
    done,
    terminalStart,
    terminalIo,
    listFunctions,
    getFunctionDetails,
    execCell,
  ],
  render: envelope,
};
