import assert from "node:assert/strict";
import { expectSleepers, uniqueSeconds } from "./processes.ts";
import { workspace } from "./workspace.ts";

export function withRunner(files, timeout = 240, sandbox = {}) {
  return workspace(files, { settings: { tools: { run_tests: { enabled: true, timeout } }, sandbox } });
}

/**
 * Runs a real project whose test `adds` passes and whose test `subtracts` fails, each in a file of its own. `hang`
 * gives the files of a test `hangs`, which runs `sleep` for the given seconds. `prepare` installs or builds.
 */
export async function checkRunner(project) {
  const { runner, files, failureCode = 1, passingPath, lastFailed, hang, prepare, sandbox, timeout = 4 } = project;
  const open = (status, code) =>
    new RegExp(`^<test_results status="${status}" exit_code="${code}" runner="${runner}">`);
  {
    await using repo = await withRunner(files, 240, sandbox);
    await prepare?.(repo);
    const run = async (input) => (await repo.call("run_tests", input)).text;

    const failed = await run({});
    assert.match(failed, open("failed", failureCode));
    assert.match(failed.split("\n").slice(1, 3).join("\n"), /subtracts/i, failed);
    assert.match(failed, /1234/);
    if (lastFailed) assert.match(await run({ last_failed: true }), lastFailed);

    const passed = await run({ k: "adds" });
    assert.match(passed, open("passed", 0));
    assert.match(passed, project.onePassed);
    assert.ok(passed.split("\n").length <= 12, passed);
    if (passingPath) assert.match(await run({ path: passingPath }), open("passed", 0));
  }
  const seconds = uniqueSeconds();
  await using repo = await withRunner({ ...files, ...hang(seconds) }, timeout, sandbox);
  await prepare?.(repo);
  const call = repo.call("run_tests", { k: "hangs" });
  await expectSleepers(seconds, 1);
  assert.match((await call).text, new RegExp(`^<test_results status="timed_out" runner="${runner}">`));
  await expectSleepers(seconds, 0);
}
