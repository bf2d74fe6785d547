import assert from "node:assert/strict";
import { rgPath } from "@vscode/ripgrep";
import { workspace } from "../support/workspace.ts";
import { lay, speaking, unified, v4a } from "../tools/edit/dialects.ts";

const FOLDERS = 500;
const FILES_IN_FOLDER = 100;

/** The median time of each job, taking turns so that all meet the same load. The first round only warms up. */
async function medians(jobs, rounds) {
  const times = jobs.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      const start = performance.now();
      await job();
      if (round > 0) times[index].push(performance.now() - start);
    }
  }
  return times.map((all) => all.sort((a, b) => a - b)[rounds >> 1]);
}

function plantTree({ root }) {
  for (let folder = 0; folder < FOLDERS; folder++) {
    Deno.mkdirSync(`${root}/pkg${folder}`);
    for (let file = 0; file < FILES_IN_FOLDER; file++) {
      const body = Array.from({ length: 20 }, (_, i) => `def job_${file}_${i}(x):\n    return x + ${i}\n\n`).join("");
      const use = file === 0 && folder % 10 === 0 ? "def rare_name():\n    return rare_name()\n" : "";
      Deno.writeTextFileSync(`${root}/pkg${folder}/m${file}.py`, body + use);
    }
  }
}

async function searches(report) {
  const tools = { ast_search_enabled: true, list_definitions: { enabled: true } };
  await using repo = await workspace({}, { settings: { tools }, prepare: plantTree });
  const cases = [
    ["grep, 100 lines", "grep", { pattern: "rare_name" }, ["-n", "rare_name"], 100, 1.5],
    ["grep, 50,000 lines", "grep", { pattern: "x \\+ 7" }, ["-n", "x \\+ 7"], 50_000, 1.5],
    ["glob, 500 files", "glob", { pattern: "**/m7.py" }, ["--files", "-g", "**/m7.py"], 500, 1.5],
    ["glob, 100 files", "glob", { pattern: "pkg7/*" }, ["--files", "-g", "pkg7/*"], 100, 1.5],
    [
      "symbol lookup",
      "list_definitions",
      { path: ".", symbol: "rare_name", repo_wide: true },
      ["-nw", "rare_name"],
      100,
      5,
    ],
  ];
  for (const [name, tool, input, args, total, limit] of cases) {
    const [ours, bare] = await medians([
      async () => assert.match((await repo.call(tool, input)).text, new RegExp(` total="${total}"`)),
      async () =>
        assert.ok((await new Deno.Command(rgPath, { args: [...args, "."], cwd: repo.root }).output()).success),
    ], 7);
    report({ name: `${name}, in 50,000 files`, value: ours, unit: "ms" });
    report({ name: `${name}, over ripgrep alone`, value: ours / bare, unit: "x", limit });
  }
}

/** The peak resident sizes of a process and its descendants, summed, in KiB. */
function peakMemory(pid = Deno.pid) {
  const read = (name) => Deno.readTextFileSync(`/proc/${pid}/${name}`);
  const children = [...Deno.readDirSync(`/proc/${pid}/task`)]
    .flatMap(({ name }) => read(`task/${name}/children`).match(/\d+/g) ?? []);
  return children.reduce(
    (sum, child) => sum + peakMemory(child),
    Number(/VmHWM:\s*(\d+)/.exec(read("status"))?.[1] ?? 0),
  );
}

async function hugeFile(report) {
  const megabyte = `${"x".repeat(99)}\n`.repeat(10_000);
  await using repo = await workspace({ small: megabyte });
  const bytes = new TextEncoder().encode(megabyte);
  for (let i = 0; i < 1000; i++) Deno.writeFileSync(`${repo.root}/huge`, bytes, { append: true });
  Deno.writeTextFileSync(`${repo.root}/huge`, "halt\n", { append: true });
  const use = async (path, offset) => {
    const read = await repo.call("read", { path, offset, limit: 200 });
    const grep = await repo.call("grep", { path, pattern: "halt" });
    return { read, grep, peak: peakMemory() };
  };
  // Earlier benchmarks must not count toward this process's peak.
  Deno.writeTextFileSync("/proc/self/clear_refs", "5");
  const small = await use("small", 9800);
  const huge = await use("huge", 10_000_000 - 199);
  assert.match(huge.read.text, /10000001: halt$/);
  assert.match(huge.grep.text, /huge:10000001:halt/);
  report({ name: "read of the last 200 lines of 1 GB", value: huge.read.duration_ms, unit: "ms" });
  report({
    name: "peak memory of read and grep, 1 GB over 1 MB",
    value: huge.peak / small.peak,
    unit: "x",
    limit: 1.2,
  });
}

/** Every fourth line changes, in a hunk with no line number. */
async function hugePatch(report, dialect, wrap) {
  await using repo = await speaking(dialect);
  const job = (megabytes) => {
    const lines = Array.from({ length: megabytes * 16_000 }, (_, i) => `line ${i} `.padEnd(49, "x"));
    const patch = wrap(
      lines.map((line, i) => [`@@\n ${line}\n`, `-${line}\n+${line}!\n`][i % 4] ?? ` ${line}\n`).join(""),
    );
    const f = `${lines.join("\n")}\n`;
    return async () => {
      lay(repo, { f });
      assert.equal((await repo.send(patch)).status, "ok");
    };
  };
  const [one, ten] = await medians([job(1), job(10)], 3);
  report({ name: `${dialect}, a 10 MB patch`, value: ten, unit: "ms" });
  report({ name: `${dialect}, 10 MB over 1 MB`, value: ten / one, unit: "x", limit: 15 });
}

export default async function (report) {
  if (Deno.build.os === "linux") await hugeFile(report);
  await searches(report);
  await hugePatch(report, "apply_patch", v4a);
  await hugePatch(report, "udiff", unified);
}
