import { explainDenials } from "../confine/denials.ts";
import { gitTripwire, gitWrite } from "../confine/git_guard.ts";
import { postEditChecks } from "../edits/checks.ts";
import { committer } from "../edits/commit.ts";
import { diagnostics } from "../edits/diagnostics.ts";
import { formatter } from "../edits/formatter.ts";
import { patchHeredoc } from "../edits/patch_heredoc.ts";
import { serverRules } from "../edits/server_rules.ts";
import { staleGuard } from "../edits/stale_guard.ts";
import { commandFixes } from "../guidance/command_fixes.ts";
import { outsidePlan, planMode } from "../guidance/plan_mode.ts";
import { schemaRejection } from "../guidance/schema_rejection.ts";
import { hiddenTool } from "../guidance/visible_set.ts";
import { withheldTool } from "../mewbo/deferral.ts";
import { diffResult } from "../mewbo/diff_result.ts";
import { repeatedRead } from "../mewbo/repeated_read.ts";
import { bound } from "../output/bound.ts";
import { filter } from "../output/filter.ts";
import { postToolHooks, preToolHooks } from "../policy/hooks.ts";
import { permissions } from "../policy/permissions.ts";
import { keepSecrets, redaction } from "../policy/redaction.ts";
import { redirects } from "../policy/redirects.ts";
import { scan } from "../policy/scan.ts";
import { awaitSnapshot } from "../snapshots/snapshots.ts";
import { approvedBefore, changeSetPaths, readOnlyChild } from "../subagents/feature.ts";
import { approval } from "./approval.ts";
import { active, schema } from "./arguments.ts";
import type { Finisher, Stage } from "./call.ts";
import { audit } from "./tool_session.ts";

/** Outermost first: a call goes down the list to its tool, and the output comes back up. */
export const STAGES: Stage[] = [
  outsidePlan,
  hiddenTool,
  withheldTool,
  active,
  schemaRejection,
  schema,
  patchHeredoc,
  preToolHooks,
  planMode,
  readOnlyChild,
  changeSetPaths,
  permissions,
  serverRules,
  redirects,
  gitWrite,
  approvedBefore,
  approval,
  awaitSnapshot,
  gitTripwire,
  postToolHooks,
  diagnostics,
  formatter,
  postEditChecks,
  committer,
  staleGuard,
  keepSecrets,
  commandFixes,
];

export const FINISHERS: Finisher[] = [
  diffResult,
  filter,
  explainDenials,
  redaction,
  audit,
  scan,
  repeatedRead,
  bound,
];
