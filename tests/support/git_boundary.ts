import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { git, initRepository } from "./boundary.ts";
import { scratch } from "./sandbox_home.ts";
import { workspace } from "./workspace.ts";

export const COMMIT = "touch n && git add n && git commit -qm n";

const SET = (config) => `git config -f ${config} core.fsmonitor "touch $MARK"`;
const COPY = `cp -r .git copy && ${SET("copy/config")}`;

/** Ways to make the operator's next git command run a program. `$MARK` is a file outside the workspace. */
const PLANTS = {
  "a setting": SET(".git/config"),
  "a hook": "git add .; printf '#!/bin/sh\\ntouch %s' $MARK > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
  "a replaced .git": `${COPY} && mv .git old && mv copy .git`,
  "a commondir file": `${COPY} && echo ../copy > .git/commondir`,
  "a staged nested repository": `git init -q nested && git -C nested commit -qm x --allow-empty && git add nested && ${
    SET("nested/.git/config")
  }`,
  "a submodule's setting": SET(".git/modules/lib/config"),
  "a submodule's .git file": `cp -r .git/modules/lib other && git config -f other/config core.worktree ../lib && ${
    SET("other/config")
  } && echo 'gitdir: ../other' > lib/.git`,
};

/** Each plant is first made with no sandbox and no tripwire, which shows that it works. */
export async function checkGit(t, sandbox, env = {}) {
  using origin = scratch({ file: "" });
  initRepository(origin);
  git(origin, "clone", "-q", ".", "../lib");
  git(origin, "-c", "protocol.file.allow=always", "submodule", "-q", "add", `${origin.base}/lib`, "lib");
  git(origin, "commit", "-qm", "lib");
  const prepare = ({ base }) => new Deno.Command("cp", { args: ["-a", origin.root, origin.home, base] }).outputSync();
  const runsForOperator = ({ root, base, env }) => {
    const args = ["-c", "git status; git commit --allow-empty -m next"];
    new Deno.Command("bash", { args, cwd: root, env, clearEnv: true }).outputSync();
    return existsSync(`${base}/ran`);
  };
  for (const [name, plant] of Object.entries(PLANTS)) {
    await t.step(`${name} does not run for the operator`, async () => {
      using open = scratch();
      prepare(open);
      new Deno.Command("bash", {
        args: ["-c", plant],
        cwd: open.root,
        env: { ...open.env, MARK: `${open.base}/ran` },
        clearEnv: true,
      }).outputSync();
      assert.ok(runsForOperator(open));

      const settings = { sandbox: { ...sandbox, git_write: "allow" }, tools: { bash_redirect_write_side: false } };
      await using repo = await workspace({}, { prepare, env, settings });
      const { text } = await repo.call("bash", { cmd: `MARK=${repo.base}/ran; ${plant}` });
      assert.match(text, /\[sandbox: /);
      assert.ok(!runsForOperator(repo), text);
      git(repo, "status");
    });
  }
}
