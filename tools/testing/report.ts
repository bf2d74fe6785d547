import type { Runner } from "./runners.ts";

/** The lines that are kept of a run that passed. */
const PASSED_LINES = 8;

/** A runner's patterns are tried on this much of a line, so that none of them can take long. */
const MATCHED_CHARS = 500;

// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;]*m/g;

/** What bash says of a program that it cannot find or start. */
const NOT_STARTED = /^bash: line 1: .*(not found|No such file or directory|cannot execute)/;

export interface Report {
  status: string;
  text: string;
}

function matches(line: string, pattern: RegExp | undefined): boolean {
  return pattern?.test(line.slice(0, MATCHED_CHARS)) ?? false;
}

function setupAdvice(runner: Runner, lines: string[], code: number): string | undefined {
  if (code >= 126 && matches(lines[0], NOT_STARTED)) return "Install it, or run the tests another way with bash.";
  // A test may print the same words, but then the runner has named it as a failure.
  if (lines.some((line) => matches(line, runner.failures))) return undefined;
  return runner.setup.find(({ match }) => lines.some((line) => matches(line, match)))?.advice;
}

/** Judges a finished run, and orders its output: failures first, and of a pass only the last lines. */
export function report(runner: Runner, output: string, code: number): Report {
  const all = output.replace(COLOUR, "").split(/\r?\n/);
  const advice = setupAdvice(runner, all, code);
  if (advice) return { status: "error", text: `${runner.name} could not run any test. ${advice}\n${all.join("\n")}` };

  const lines = all.filter((line) => !matches(line, runner.noise));
  if (code === 0) {
    const filled = lines.filter((line) => line.trim() !== "");
    const earlier = filled.length > PASSED_LINES ? [`[${filled.length - PASSED_LINES} earlier lines left out]`] : [];
    return { status: "passed", text: [...earlier, ...filled.slice(-PASSED_LINES)].join("\n") };
  }
  const failures = lines.filter((line) => matches(line, runner.failures)).map((line) => line.trim());
  const rest = lines.filter((line) => !matches(line, runner.failures) && !matches(line, runner.passes));
  const text = [...failures, "", ...rest].join("\n").replace(/\n{3,}/g, "\n\n").trim();
  return { status: runner.statuses[code] ?? "failed", text };
}
