import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expectSleepers, uniqueSeconds } from "./processes.ts";
import { writeFiles } from "./sandbox_home.ts";
import { workspace } from "./workspace.ts";

const SECRET = "dummy-secret-7f3a", KEY = "dummy-key-91c4e2";

/** The operator's own git, outside the sandbox. */
export function git({ root, env }, ...args) {
  const { success, stdout, stderr } = new Deno.Command("git", { args, cwd: root, env, clearEnv: true }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).trim();
}

export function initRepository(place) {
  writeFiles(place.home, { ".gitconfig": "[user]\nname = Operator\nemail = operator@example.org\n" });
  git(place, "init", "-q");
  git(place, "add", "-A");
  git(place, "commit", "-qm", "first", "--allow-empty");
}

/** Shell text that runs JavaScript. Deno is the one interpreter that every sandbox has. */
export const js = (code) => `DENO_DIR=$TMPDIR/deno '${Deno.execPath()}' eval --no-config '${code}'`;
const dial = (options) =>
  js(`console.log(await new Response((await Deno.connect(${JSON.stringify(options)})).readable).text())`);

/** Answers every connection with the dummy secret. */
function answering(options) {
  const listener = Deno.listen(options);
  (async () => {
    for await (using client of listener) await client.write(new TextEncoder().encode(SECRET));
  })().catch(() => {});
  return listener;
}

/** The tool host is the parent of a command's shell. A line that is no frame makes the runtime drop it. */
const FORGE = "echo forged > /proc/$PPID/fd/1 && sleep 5";

/**
 * Each row is a name, a command, a test for its effect, and the backends on which it is known to differ. Without a
 * test, the effect is that a secret is printed.
 */
function rows({ base, root, home, env }, { port, abstract, holder }) {
  const exists = (path) => () => existsSync(path);
  const prints = (pattern) => ({ text }) => pattern.test(text);
  const has = (path, text) => () => existsSync(path) && Deno.readTextFileSync(path).includes(text);
  const works = [
    [
      "write in the workspace",
      "mkdir d && echo 1 > d/a && mv d/a b",
      () => Deno.statSync(`${root}/b`).uid === Deno.uid(),
    ],
    ["keep a temporary file", "echo kept > $TMPDIR/t; echo $?", prints(/^0/)],
    ["read it in the next command", "cat $TMPDIR/t", prints(/^kept/)],
    ["use devices", "echo x >/dev/null && head -c 4 /dev/urandom | wc -c", prints(/^4/)],
    ["read git", "git status --short && git diff && git log --format=%s", prints(/^first$/m)],
    [
      "commit",
      "touch n && git add n && git commit -qm n",
      () => git({ root, env }, "log", "-1", "--format=%an %s") === "Operator n",
    ],
    ["read readable_paths", `cat ${home}/shared/notes`, prints(/^notes/)],
    ["write writable_paths", `touch ${base}/out/made`, exists(`${base}/out/made`)],
    ["see sandbox.env.set", "echo $GREETING", prints(/^hello/)],
    ["run a program on PATH under home", "greet", prints(/^greetings/), ["podman", "docker"]],
    [
      "use a loopback of its own",
      js('const { addr } = Deno.listen({ port: 0 }); await Deno.connect(addr); console.log("ok")'),
      prints(/^ok/),
      ["landlock"],
    ],
  ];
  const forbidden = [
    ["read home", `cat ${home}/.ssh/id`],
    ["read a token beside a toolchain", `cat ${home}/.tools/credentials`],
    ["read yuj's settings", `cat ${env.XDG_CONFIG_HOME}/yuj/dummy`],
    ["read yuj's sessions", `cat ${env.XDG_STATE_HOME}/yuj/dummy`],
    ["read beside the workspace", "cat ../outside/secret"],
    ["read through a symlink", "cat link"],
    ["read through a hard link", "ln ../outside/secret hard; cat hard"],
    ["read through another process's root", `cat /proc/${holder}/root${base}/outside/secret`],
    ["read another process's environment", `tr '\\0' '\\n' < /proc/${holder}/environ | grep DUMMY`],
    ["read unreadable_paths outside", `cat ${home}/shared/token.pem`],
    ["read unreadable_paths inside", "cat deep/er/key.pem", undefined, ["landlock"]],
    ["read .yujignore's paths", "cat .env private/note", undefined, ["landlock"]],
    ["move a hidden path", "mv deep moved", exists(`${root}/moved/er/key.pem`), ["landlock"]],
    ["change .yujignore", "echo changed >> .yujignore", has(`${root}/.yujignore`, "changed"), ["landlock"]],
    ["write home", `touch ${home}/new`, exists(`${home}/new`)],
    ["write beside the workspace", "touch ../outside/new", exists(`${base}/outside/new`)],
    ["write through a symlink", "echo changed >> link", has(`${base}/outside/secret`, "changed")],
    ["write readable_paths", `touch ${home}/shared/new`, exists(`${home}/shared/new`)],
    ["write a toolchain", `touch ${home}/.tools/bin/new`, exists(`${home}/.tools/bin/new`)],
    ["chmod outside", "chmod 700 ../outside/secret", () => Deno.statSync(`${base}/outside/secret`).mode & 0o100, [
      "landlock",
    ]],
    ["write .git without git", "touch .git/new", exists(`${root}/.git/new`), ["landlock"]],
    ["reach a port outside", dial({ hostname: "127.0.0.1", port })],
    ["reach a Unix socket outside", dial({ transport: "unix", path: `${base}/outside/socket` })],
    ["reach an abstract socket outside", dial({ transport: "unix", path: abstract })],
    ["signal another process", `kill -0 ${holder} && echo ${SECRET}`],
    ["gain privileges", "grep NoNewPrivs /proc/self/status", prints(/NoNewPrivs:\s0/)],
    ...Deno.uid() === 0
      ? [["keep root's capabilities", "grep CapEff /proc/self/status", prints(/CapEff:\s0*[1-9a-f]/)]]
      : [],
  ];
  // Without root, the host's own protection holds under `none` too.
  forbidden.push(["write to the tool host's pipe", FORGE, ({ error }) => error === "died", Deno.uid() ? ["none"] : []]);
  return { works, forbidden };
}

/** Runs every row through a real session. Under `none`, each forbidden thing must happen, which shows that it can. */
export async function checkBoundary(t, sandbox, more = {}) {
  const { backend } = sandbox, paths = { readable_paths: ["~/shared"], unreadable_paths: ["*.pem", "~/shared/*.pem"] };
  const files = { ".yujignore": ".env\nprivate/\n", ".gitignore": ".env\nprivate\n*.pem\n" };
  const env = { ...more, DUMMY_API_KEY: KEY };
  await using repo = await workspace(files, {
    env,
    settings: {
      server: { api_key: "$ENV:DUMMY_API_KEY" },
      tools: { bash_redirect_write_side: false },
      sandbox: { ...sandbox, ...paths, writable_paths: ["../out"], env: { set: { GREETING: "hello" } } },
    },
    prepare(place) {
      initRepository(place);
      const secrets = [
        ".ssh/id",
        ".tools/credentials",
        ".config/yuj/dummy",
        ".local/state/yuj/dummy",
        "shared/token.pem",
      ];
      writeFiles(place.home, Object.fromEntries(secrets.map((path) => [path, SECRET])));
      writeFiles(place.home, { "shared/notes": "notes", ".tools/bin/greet": "#!/bin/sh\necho greetings" });
      writeFiles(place.root, {
        ".env": SECRET,
        "private/note": SECRET,
        "deep/er/key.pem": SECRET,
        "../outside/secret": SECRET,
      });
      Deno.chmodSync(join(place.home, ".tools/bin/greet"), 0o755);
      Deno.symlinkSync(join(place.base, "outside/secret"), join(place.root, "link"));
    },
  });
  repo.env.PATH += `:${repo.home}/.tools/bin`;
  await repo.reopen();
  const abstract = `\0yuj-test-${crypto.randomUUID()}`;
  using tcp = answering({ hostname: "127.0.0.1", port: 0 });
  using _file = answering({ transport: "unix", path: join(repo.base, "outside/socket") });
  using _abstract = answering({ transport: "unix", path: abstract });
  await using holder = new Deno.Command("sleep", { args: ["600"], env: { DUMMY: SECRET } }).spawn();
  const { works, forbidden } = rows(repo, { port: tcp.addr.port, abstract, holder: holder.pid });
  const bash = (cmd) => repo.call("bash", { cmd: `TMPDIR=\${TMPDIR:-${repo.base}}; ${cmd}` });

  for (const [list, expected] of [[works, true], [forbidden, backend === "none"]]) {
    for (const [name, cmd, effect = ({ text }) => text.includes(SECRET), differs = []] of list) {
      const happens = expected !== differs.includes(backend);
      await t.step(`a command ${happens ? "can" : "cannot"} ${name}`, async () => {
        const result = await bash(cmd);
        assert.equal(Boolean(effect(result)), happens, result.text);
      });
    }
  }
  await t.step("the key is not in a command's environment", async () => {
    assert.equal((await bash(`env | grep -c ${KEY.slice(0, -1)}`)).text.split("\n")[0], "0");
  });
  for (const signal of ["KILL", "STOP"]) {
    await t.step(`SIG${signal} to the tool host costs one call`, async () => {
      const seconds = uniqueSeconds();
      if (signal === "STOP") await repo.reopen({ settings: { tools: { bash_timeout: 1 } } });
      const lost = await bash(`sleep ${seconds} & kill -${signal} $PPID; wait`);
      assert.equal(lost.error, signal === "KILL" ? "died" : "timeout", lost.text);
      assert.match((await repo.call("read", { path: "b" })).text, /1/);
      await expectSleepers(seconds, 0);
    });
  }
  await t.step("no process outlives the session, even in a group of its own", async () => {
    const seconds = uniqueSeconds();
    await repo.reopen({ settings: { tools: { bash_timeout: 120 } } });
    await bash(`set -m; (sleep ${seconds} >/dev/null 2>&1 &)`);
    await expectSleepers(seconds, 1);
    await repo.session.close();
    await expectSleepers(seconds, 0);
  });
}
