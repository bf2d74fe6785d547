import { gitGuard } from "../confine/git_guard.ts";
import { unfinishedCommit } from "../edits/commit.ts";
import { sessionHooks } from "../policy/hooks.ts";
import { clientTools } from "../server/feature.ts";
import { customTools } from "./custom_tools.ts";
import type { Feature } from "./feature.ts";
import { projectInstructions } from "./instructions.ts";
import { verify } from "./verify.ts";

/** At each point, they act in this order. */
export const FEATURES: Feature[] = [
  unfinishedCommit,
  projectInstructions,
  customTools,
  clientTools,
  sessionHooks,
  verify,
  gitGuard,
];
