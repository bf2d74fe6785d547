import { gitGuard } from "../confine/git_guard.ts";
import { unfinishedCommit } from "../edits/commit.ts";
import { loopRecovery } from "../guidance/loop_recovery.ts";
import { planPhase } from "../guidance/plan_mode.ts";
import { skills } from "../guidance/skills.ts";
import { toolLimit } from "../guidance/tool_limit.ts";
import { visibleSet } from "../guidance/visible_set.ts";
import { mcpServers } from "../mcp/feature.ts";
import { deferral } from "../mewbo/deferral.ts";
import { projects } from "../projects/feature.ts";
import { clientTools } from "../server/feature.ts";
import { snapshots } from "../snapshots/snapshots.ts";
import { subagents } from "../subagents/feature.ts";
import { customTools } from "./custom_tools.ts";
import { type Feature, onlyIf } from "./feature.ts";
import { projectInstructions } from "./instructions.ts";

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
  onlyIf(
    ({ settings }) => settings.tools.checkpoint_enabled,
    async () => (await import("../guidance/checkpoints.ts")).checkpoints,
  ),
  onlyIf(
    ({ settings }) => settings.tools.think_enabled,
    async () => (await import("../guidance/thoughts.ts")).thoughtExpiry,
  ),
  loopRecovery,
  onlyIf(
    ({ settings }) => settings.loop.done_guard_enabled,
    async () => (await import("../guidance/done_guard.ts")).doneGuard,
  ),
  onlyIf(
    ({ settings }) => Object.values(settings.hooks).flat().length,
    async () => (await import("../policy/hooks.ts")).sessionHooks,
  ),
  snapshots,
  onlyIf(({ options }) => options.verify, async () => (await import("./verify.ts")).verify),
  gitGuard,
];
