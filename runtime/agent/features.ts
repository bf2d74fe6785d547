import { gitGuard } from "../confine/git_guard.ts";
import { unfinishedCommit } from "../edits/commit.ts";
import { checkpoints } from "../guidance/checkpoints.ts";
import { doneGuard } from "../guidance/done_guard.ts";
import { loopRecovery } from "../guidance/loop_recovery.ts";
import { planPhase } from "../guidance/plan_mode.ts";
import { skills } from "../guidance/skills.ts";
import { thoughtExpiry } from "../guidance/thoughts.ts";
import { toolLimit } from "../guidance/tool_limit.ts";
import { visibleSet } from "../guidance/visible_set.ts";
import { mcpServers } from "../mcp/feature.ts";
import { deferral } from "../mewbo/deferral.ts";
import { sessionHooks } from "../policy/hooks.ts";
import { projects } from "../projects/feature.ts";
import { clientTools } from "../server/feature.ts";
import { snapshots } from "../snapshots/snapshots.ts";
import { subagents } from "../subagents/feature.ts";
import { customTools } from "./custom_tools.ts";
import type { Feature } from "./feature.ts";
import { projectInstructions } from "./instructions.ts";
import { verify } from "./verify.ts";

/** At each point, they act in this order. */
export const FEATURES: Feature[] = [
  unfinishedCommit,
  projectInstructions,
  skills,
  customTools,
  clientTools,
  projects,
  planPhase,
  mcpServers,
  subagents,
  deferral,
  visibleSet,
  toolLimit,
  checkpoints,
  thoughtExpiry,
  loopRecovery,
  doneGuard,
  sessionHooks,
  snapshots,
  verify,
  gitGuard,
];
