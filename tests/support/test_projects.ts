import assert from "node:assert/strict";
import { expectSleepers, sleepers, uniqueSeconds } from "./processes.ts";
import { workspace } from "./workspace.ts";

const settingsOf = (timeout, sandbox = {}) => ({ tools: { run_tests: { enabled: true, timeout } }, sandbox });

export function withRunner(files, sandbox) {
  return workspace(files, { settings: settingsOf(600, sandbox) });
}

/** Runs the test `hangs` until its deadline, and says whether its `sleep` had begun by then. */
async function timesOut(repo, runner, seconds) {
  let result, began = false;
  const call = repo.call("run_tests", { k: "hangs" }).then((given) => result = given);
  while (!result && !began) {
    await new Promise((resolve) => setTimeout(resolve, 200));
    began = await sleepers(seconds) === 1;
  }
  assert.match((await call).text, new RegExp(`^<test_results status="timed_out" runner="${runner}">`));
  await expectSleepers(seconds, 0);
  return began;
}

/**
 * Runs a real project whose test `adds` passes and whose test `subtracts` fails, each in a file of its own. `hang`
 * gives the files of a test `hangs`, which runs `sleep` for the given seconds. `prepare` installs or builds, and
 * `rebuild` takes in the new test.
 */
export async function checkRunner(project) {
  const { runner, files, failureCode = 1, passingPath, lastFailed, hang, prepare, rebuild, sandbox } = project;
  const open = (status, code) =>
    new RegExp(`^<test_results status="${status}" exit_code="${code}" runner="${runner}">`);
  await using repo = await withRunner(files, sandbox);
  await prepare?.(repo);
  const run = async (input) => (await repo.call("run_tests", input)).text;

  const failed = await run({});
  assert.match(failed, open("failed", failureCode));
  assert.match(failed.split("\n").filter(Boolean).slice(1, 3).join("\n"), /subtracts/i, failed);
  assert.match(failed, /1234/);
  if (lastFailed) assert.match(await run({ last_failed: true }), lastFailed);

  const passed = await run({ k: "adds" });
  assert.match(passed, open("passed", 0));
  assert.match(passed, project.onePassed);
  assert.ok(passed.split("\n").length <= 12, passed);
  if (passingPath) assert.match(await run({ path: passingPath }), open("passed", 0));

  const seconds = uniqueSeconds();
  await repo.write(hang(seconds));
  await rebuild?.(repo);
  // On a busy machine the deadline can pass while the runner is still starting, which would show nothing.
  for (const timeout of [2, 6, 18, 54, 162]) {
    await repo.reopen({ settings: settingsOf(timeout, sandbox) });
    if (await timesOut(repo, runner, seconds)) return;
  }
  assert.fail("the hanging test never began");
}
