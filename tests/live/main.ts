// Has a real model work on a real package, over each wire that llama.cpp serves. See docs/models.md.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram } from "../../sandbox/paths.ts";
import { checkCache } from "./cache.ts";

const PACKAGE = "ms@2.1.3";
const [RIGHT, WRONG] = ["var h = m * 60;", "var h = m * 6;"];
const TASK = 'Read index.js and fix it: ms("1h") gives 360000 and must give 3600000.';
const WINDOW = 8192;
const PROVIDERS = ["openai-compatible", "anthropic", "openai-responses"];
const MOD = fileURLToPath(new URL("../../mod.ts", import.meta.url));

const program = Deno.env.get("YUJ_LIVE_SERVER") ?? findProgram("llama-server", Deno.env.get("PATH") ?? "");
const model = Deno.env.get("YUJ_LIVE_MODEL");
if (!program || !model) {
  console.error(
    "Set YUJ_LIVE_MODEL to a GGUF file, and put llama-server on PATH or name it in YUJ_LIVE_SERVER.\n" +
      "docs/models.md says how to get both.",
  );
  Deno.exit(2);
}

async function run(command, args, options) {
  const { code, stdout, stderr } = await new Deno.Command(command, { args, stdin: "null", ...options }).output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code, out, err };
}

async function must(command, args, cwd) {
  const { code, out, err } = await run(command, args, { cwd });
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} failed: ${err}`);
  return out.trim();
}

async function startServer(log) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  listener.close();
  const args = [
    "--jinja",
    "-m",
    model,
    "-c",
    `${WINDOW}`,
    "-np",
    "1",
    "--port",
    `${port}`,
    "--log-file",
    log,
    ...Deno.args,
  ];
  const child = new Deno.Command(program, { args, stdin: "null", stdout: "null", stderr: "null" }).spawn();
  let ended = false;
  child.status.then(() => ended = true);
  const origin = `http://127.0.0.1:${port}`;
  while (!await fetch(`${origin}/health`).then((response) => response.ok, () => false)) {
    if (ended) throw new Error(`llama-server did not start. Its log is ${log}.`);
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  return { origin, [Symbol.asyncDispose]: () => child[Symbol.asyncDispose]() };
}

async function brokenPackage(folder, tarball) {
  Deno.mkdirSync(folder);
  await must("tar", ["xzf", tarball, "--strip-components=1"], folder);
  await must("git", ["init", "-q"], folder);
  const file = join(folder, "index.js");
  const published = Deno.readTextFileSync(file);
  if (!published.includes(RIGHT)) throw new Error(`${PACKAGE} has no line "${RIGHT}".`);
  Deno.writeTextFileSync(file, published.replace(RIGHT, WRONG));
  return () => Deno.readTextFileSync(file) === published;
}

async function attempt(base, tarball, origin, provider) {
  const [folder, config] = [join(base, provider), join(base, `${provider}.json`)];
  const isRestored = await brokenPackage(folder, tarball);
  const settings = {
    server: { provider, base_url: origin, request_extra: { temperature: 0 } },
    model: { max_tokens_fraction: Number(Deno.env.get("YUJ_LIVE_TOKENS") ?? 1024) / WINDOW },
    loop: { max_turns: Number(Deno.env.get("YUJ_LIVE_TURNS") ?? 4), max_transient_retries: 0 },
  };
  Deno.writeTextFileSync(config, JSON.stringify(settings));
  const args = ["run", "-A", MOD, "run", "--bare", "--unattended", "--json", "-C", folder, "-c", config, TASK];
  const { code, out, err } = await run(Deno.execPath(), args, { env: { XDG_STATE_HOME: join(base, "state") } });
  Deno.writeTextFileSync(join(base, `${provider}.jsonl`), out);

  const events = out.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  const [replies, results] = ["assistant_message", "tool_result"].map((type) => events.filter((e) => e.type === type));
  const end = events.findLast(({ type }) => type === "run_end");
  const ran = events.find(({ type }) => type === "tool_start");
  const answered = ran && replies.some(({ seq }) => seq > ran.seq);
  return {
    provider,
    turns: replies.length,
    calls: results.map(({ tool, status }) => `${tool}:${status}`).join(" "),
    "prompt (cached)": replies.map(({ usage }) => `${usage?.input} (${usage?.cached})`).join(" "),
    ended: end?.reason,
    restored: isRestored(),
    // A model that fails to fix the bug is no fault. A refused request is, and so is a run that proves nothing.
    fault: code !== 0 && code !== 4 ? end?.message ?? err : answered ? "" : "No call ran and had its result sent back.",
  };
}

const base = Deno.makeTempDirSync({ prefix: "yuj-live-" });
const tarball = join(base, await must("npm", ["pack", "--silent", PACKAGE], base));
await using server = await startServer(join(base, "server.log"));
const rows = [];
for (const provider of PROVIDERS) rows.push(await attempt(base, tarball, server.origin, provider));
console.table(rows);
const cache = await checkCache(server.origin);
console.table([cache]);
console.log(`The traces and the server's log are in ${base}.`);
Deno.exitCode = [...rows, cache].some(({ fault }) => fault) ? 1 : 0;
