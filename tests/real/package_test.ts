import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { PROJECT } from "../support/cli.ts";

async function deno(...args) {
  const options = { args, cwd: PROJECT, env: { NO_COLOR: "1" } };
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), options).output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  assert.ok(success, err);
  return { out, err };
}

Deno.test("the package publishes with no warning and no slow type, and holds only what mod.ts leads to", async () => {
  // Slow types are looked for all the same. The types themselves have their own, much slower, step in CI.
  const { err } = await deno("publish", "--dry-run", "--allow-dirty", "--no-check");
  assert.doesNotMatch(err, /^(warning|error)/im);
  const relative = (url) => fileURLToPath(url).slice(PROJECT.length);
  const published = [...err.matchAll(/^ +(file:\S+) \(/gm)].map(([, url]) => relative(url));
  const { modules } = JSON.parse((await deno("info", "--json", "--no-config", "--import-map=deno.json", "mod.ts")).out);
  const needed = modules.flatMap(({ specifier, dependencies = [] }) => [
    specifier,
    ...dependencies.map(({ code }) => code?.specifier ?? ""),
  ]).filter((url) => url.startsWith("file:")).map(relative);
  assert.deepEqual(new Set(published), new Set([...needed, "LICENSE", "README.md", "deno.json"]));
});

Deno.test("every public type is exported from mod.ts, and documented", async () => {
  await deno("doc", "--lint", "mod.ts");
});
