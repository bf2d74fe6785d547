// YUJ_KILLS sets how many moments are tried.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readSession } from "../../mod.ts";
import { runYuj, spawnYuj } from "../support/cli.ts";
import { serveModel } from "../support/model_server.ts";
import { readFiles, scratch } from "../support/sandbox_home.ts";

const KILLS = Number(Deno.env.get("YUJ_KILLS") ?? 8);
const TURNS = 6;
const NAMES = Array.from({ length: 40 }, (_, at) => `d${at % 4}/f${at}`);
const BODY = "filler line\n".repeat(400);

/** Each turn puts its own number on top of every file in one patch, then logs it with a command. */
function turn(number) {
  const sections = NAMES.map((name) => `*** Update File: ${name}\n@@\n+turn ${number}\n top\n`).join("");
  return {
    calls: [
      { id: `p${number}`, tool: "apply_patch", input: { patch: `*** Begin Patch\n${sections}*** End Patch\n` } },
      { id: `c${number}`, tool: "bash", input: { cmd: `echo ${number} | tee -a log` } },
    ],
  };
}

/** Kills the runtime at a `share` of the time that a turn takes, after the reply of turn `after` has been asked for. */
async function killAndResume({ after, share }, pace) {
  using place = scratch({ ...Object.fromEntries(NAMES.map((name) => [name, `top\n${BODY}`])), log: "" });
  const asked = [];
  let timer;
  await using server = serveModel(({ messages }) => {
    const number = messages.filter(({ role }) => role === "assistant").length + 1;
    asked.push(performance.now());
    if (number === after) timer ??= setTimeout(() => child.kill("SIGKILL"), share * pace);
    return number > TURNS ? { text: "done" } : turn(number);
  }, { window: 1_000_000 });
  const flags = ["--cwd", place.root, "--base-url", server.url, "--model", "m", "--edit-format", "apply_patch"];
  const child = spawnYuj(["run", ...flags, "task"], { env: place.env });
  const { signal } = await child.output();
  clearTimeout(timer);

  const files = () => NAMES.map((name) => Deno.readTextFileSync(`${place.root}/${name}`));
  for (const text of files()) {
    assert.ok(/^(turn \d\n)*top\n/.test(text) && text.endsWith(`top\n${BODY}`), "a file is half written");
  }
  const torn = new Set(files()).size > 1, sent = server.requests.at(-1).messages;
  const { code, stderr } = await runYuj(["resume"], { env: place.env });
  assert.equal(code, 0, stderr);

  assert.deepEqual(server.requests.at(-1).messages.slice(0, sent.length), sent, "a finished turn was lost");
  assert.equal(new Set(files()).size, 1, "a patch is half applied");
  const { log, ...rest } = readFiles(place.root), lines = log.split("\n").filter(Boolean);
  assert.deepEqual(Object.keys(rest).sort(), NAMES.toSorted());
  assert.deepEqual(lines, [...new Set(lines)], "a command ran twice");
  const { events } = await readSession("latest", { env: place.env });
  for (const { type, call_id, status, error } of events) {
    if (type !== "tool_result" || error === "interrupted") continue;
    const made = call_id[0] === "p"
      ? files()[0].split(`turn ${call_id[1]}\n`).length - 1
      : Number(lines.includes(call_id[1]));
    assert.equal(made, status === "ok" ? 1 : 0, `the result of ${call_id} is untrue`);
  }
  return { killed: signal === "SIGKILL", torn, pace: (asked.at(-1) - asked[0]) / TURNS };
}

Deno.test(`a run that is killed at ${KILLS} seeded moments loses no turn, tears no file and repeats no command`, async () => {
  const { pace } = await killAndResume({}, 0);
  const moments = fc.record({
    after: fc.integer({ min: 1, max: TURNS - 1 }),
    share: fc.nat(1000).map((n) => n / 1000),
  });
  const runs = [];
  for (const moment of await fc.sample(fc.noBias(moments), { seed: 1, numRuns: KILLS })) {
    runs.push(await killAndResume(moment, pace));
  }
  const count = (key) => runs.filter((run) => run[key]).length;
  console.log(`${count("killed")} of ${KILLS} runs were killed, ${count("torn")} of them between two files`);
  assert.ok(count("killed") > KILLS / 2);
});
