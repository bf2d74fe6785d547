/** The tools that a cell may call. */
export const CELL_FUNCTIONS = ["read", "grep", "glob", "list_definitions", "bash"];
