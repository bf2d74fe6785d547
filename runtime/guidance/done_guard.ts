import { PLAN_FILE } from "../../tools/planning/exit_plan_mode.ts";
import type { Feature } from "../agent/feature.ts";
import { Halt } from "../agent/halt.ts";
import type { Fold } from "../session/trace.ts";

/** The refusal that ends the run. */
export const MAX_DONE_REFUSALS = 5;

const CHECKS = ["bash", "run_tests", "aider_shell_tool"];
/** A command that was only started has not exited with 0. */
const STARTED = /^(<tool_result.*\n)?Started background process|^\{"kind":"shell".*?"shell_id":/;

/** The model's own rewind restores no file, so abandoned turns count too. */
const evidence: Fold<{ changed: boolean; checked: boolean }> = {
  everything: true,
  start: () => ({ changed: false, checked: false }),
  step(state, event): void {
    if (event.type !== "tool_result") return;
    if (event.changes?.some(({ path }) => path !== PLAN_FILE)) Object.assign(state, { changed: true, checked: false });
    else if (CHECKS.includes(event.tool) && event.status === "ok" && !STARTED.test(event.text)) state.checked = true;
  },
};

function refusals(): { count: number } {
  return { count: 0 };
}

export const doneGuard: Feature = {
  runStart(agent): void {
    agent.shared(refusals).count = 0;
  },
  objectToDone(agent): string | undefined {
    const { done_guard_enabled: on, done_require_mutation: change, done_require_verify: check } = agent.settings.loop;
    if (!on) return undefined;
    const { changed, checked } = agent.trace.view(evidence);
    const missing = [
      ...!changed && (change || !check) ? ["no file has been changed"] : [],
      ...!checked && (check || !change) ? ["no test or command has passed since the last change"] : [],
    ].join(", and ");
    if (!missing) return undefined;
    if (++agent.shared(refusals).count < MAX_DONE_REFUSALS) return `REJECTED: ${missing}. Do that first.`;
    throw new Halt(
      "limit",
      `REJECTED: ${missing}. The done guard refused ${MAX_DONE_REFUSALS} times, so the run ends.`,
    );
  },
};
