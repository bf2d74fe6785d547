import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { commit, jsonLines, obedientModel, readLines } from "../support/batches.ts";
import { PROJECT, runYuj, spawnYuj } from "../support/cli.ts";
import { apiServer } from "../support/kube.ts";
import { testNeeding } from "../support/needs.ts";
import { scratch, writeFiles } from "../support/sandbox_home.ts";

const [job, volume] = ["job", "volume"].map((name) => parse(Deno.readTextFileSync(`${PROJECT}deploy/${name}.yaml`)));
const { spec: pod } = job.spec.template, [container] = pod.containers;

testNeeding(["kube-apiserver", "etcd"], "a restricted namespace accepts the Job and its pod", async () => {
  await using server = await apiServer();
  const create = async (path, body) => {
    const { status, warning, text } = await server.request(path, body);
    assert.deepEqual({ status, warning }, { status: 201, warning: null }, text);
    return JSON.parse(text);
  };
  const labels = Object.fromEntries(
    ["enforce", "warn"].map((mode) => [`pod-security.kubernetes.io/${mode}`, "restricted"]),
  );
  const core = "/api/v1/namespaces/batch";
  await create("/api/v1/namespaces", { metadata: { name: "batch", labels } });
  await create(`${core}/serviceaccounts`, { metadata: { name: "default" } });
  await create(`${core}/persistentvolumeclaims`, volume);

  const { spec } = await create("/apis/batch/v1/namespaces/batch/jobs", job);

  // The profile is enforced on pods, which a controller would make from the template.
  await create(`${core}/pods`, { metadata: { name: "shard" }, spec: spec.template.spec });
  const lax = await server.request(`${core}/pods`, {
    metadata: { name: "lax" },
    spec: { ...pod, securityContext: {} },
  });
  assert.match(lax.text, /violates PodSecurity/);
  assert.equal(pod.volumes[0].persistentVolumeClaim.claimName, volume.metadata.name);
});

testNeeding(["git"], "of three shards one is killed and run again, and every task has exactly one result", async () => {
  using place = scratch();
  const { base, root } = place, env = { ...place.env, TMPDIR: join(base, "tmp") }, run = join(base, "run");
  Deno.mkdirSync(env.TMPDIR);
  const base_commit = commit(root, { "a.txt": "one\n" }), ids = [..."abcdefghi"];
  const task = (id) => ({
    instance_id: id,
    problem_statement: `touch ${id}`,
    repo: "repo",
    base_commit,
    verify: `ls ${id}`,
  });
  writeFiles(base, { "tasks.jsonl": jsonLines(ids.map(task)) });
  const asked = [], allAtWork = Promise.withResolvers(), stuck = Promise.withResolvers();
  await using model = obedientModel(async (text) => {
    const id = text.at(-1);
    asked.push(id);
    if (["a", "b", "c"].every((first) => asked.includes(first))) allAtWork.resolve();
    await allAtWork.promise;
    if (id === "h" && asked.indexOf("h") === asked.lastIndexOf("h")) await new Promise(stuck.resolve);
  });
  const argsOf = (SHARD) =>
    container.args.map((arg) =>
      arg.replace("/data", base).replace(/\$\((\w+)\)/, (_, name) => ({ SHARD, MODEL_URL: model.url })[name])
    );
  const shards = Array.from(
    { length: job.spec.completions },
    (_, index) => spawnYuj([...argsOf(index), "--jobs=1"], { env }),
  );
  const endings = shards.map((shard) => shard.output());

  await Promise.race([stuck.promise, endings[1]]);
  shards[1].kill("SIGKILL");
  assert.deepEqual((await Promise.all(endings)).map(({ code }) => code), [0, 137, 0]);
  const early = await runYuj(["measure", run, "--report", "--json"], { env });
  assert.deepEqual([early.code, JSON.parse(early.stdout).not_run], [1, ["h"]]);

  assert.match((await runYuj(argsOf(1), { env })).stderr, /Skipping 2 finished tasks/);
  const report = await runYuj(["measure", run, "--report"], { env });

  assert.match(report.stdout, /^9 tasks\n +passed +9 /);
  assert.deepEqual(asked.sort(), [...ids, "h"].sort());
  const changed = ({ instance_id, model_patch }) => [instance_id, ...model_patch.match(/(?<=^diff --git a\/)\w+/gm)];
  assert.deepEqual(readLines(join(run, "preds.jsonl")).map(changed), ids.map((id) => [id, id]));
});
