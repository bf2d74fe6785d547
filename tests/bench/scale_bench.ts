// Ten times the usual size should cost at most ten times as much.
import assert from "node:assert/strict";
import { listSessions } from "../../mod.ts";
import { runYuj } from "../support/cli.ts";
import { serveModel } from "../support/model_server.ts";
import { scratch } from "../support/sandbox_home.ts";
import { workspace } from "../support/workspace.ts";
import { yuj } from "./agents.ts";
import { median, medianGap, repository, scriptedRun } from "./scripted_run.ts";

const windowed = { ...yuj, argv: (...args) => [...yuj.argv(...args), "-c", "../home/window.toml"] };
windowed.files = (url) => ({ ...yuj.files(url), "window.toml": "model.context_size = 32768" });

async function longSession(turns) {
  using place = repository();
  const run = await scriptedRun(windowed, place, { turns, thinkMs: 10, memory: true });
  let asked;
  await using server = serveModel(() => (asked = performance.now(), { text: "done" }));
  const began = performance.now();
  assert.equal((await runYuj(["resume", "latest", "more", "--base-url", server.url], { env: place.env })).code, 0);
  return { turn: medianGap(run, 1, turns - 100, turns), peak: run.peak, resume: asked - began };
}

async function listing(count) {
  await using repo = await workspace({});
  await repo.run([{ tool: "bash", input: { cmd: "seq 9000" } }]);
  await repo.session.close();
  using place = scratch();
  const script = 'mkdir -p "$1"; for n in $(seq "$2"); do mkdir "$1/$n"; cp "$0"/*.json* "$1/$n"; done';
  const [from, to] = [repo, place].map(({ env }) => `${env.XDG_STATE_HOME}/yuj/sessions`);
  new Deno.Command("sh", { args: ["-c", script, `${from}/${repo.session.id}`, to, `${count}`] }).outputSync();
  const times = [];
  for (let run = 0; run < 7; run++) {
    const began = performance.now();
    assert.equal((await listSessions({ env: place.env })).length, count);
    times.push(performance.now() - began);
  }
  return median(times);
}

export default async function (report) {
  const usual = await longSession(200), long = await longSession(2000);
  report({ name: "a turn near turn 2,000 / near turn 200", value: long.turn / usual.turn, limit: 1.5 });
  report({ name: "peak memory over 2,000 turns / over 200", value: long.peak / usual.peak, limit: 1.5 });
  report({ name: "resume after 2,000 turns, to its first request", value: long.resume, unit: "ms" });
  report({ name: "resume after 2,000 turns / after 200", value: long.resume / usual.resume, limit: 10 });
  const few = await listing(100), many = await listing(1000);
  report({ name: "listing 1,000 stored sessions", value: many, unit: "ms" });
  report({ name: "listing 1,000 stored sessions / 100, for each session", value: many / few / 10, limit: 1.5 });
}
