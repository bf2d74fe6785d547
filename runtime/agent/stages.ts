import { committer } from "../edits/commit.ts";
import { bound } from "../output/bound.ts";
import { filter } from "../output/filter.ts";
import { approval } from "./approval.ts";
import { active, schema } from "./arguments.ts";
import type { Finisher, Stage } from "./call.ts";
import { audit } from "./run_tool.ts";

/** Outermost first: a call goes down the list to its tool, and the output comes back up. */
export const STAGES: Stage[] = [
  active,
  schema,
  approval,
  committer,
];

export const FINISHERS: Finisher[] = [
  filter,
  audit,
  bound,
];
