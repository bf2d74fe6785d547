import assert from "node:assert/strict";
import { testNeeding } from "../support/needs.ts";
import { workspace } from "../support/workspace.ts";

testNeeding(
  ["prettier", "git"],
  "prettier formats an edit by its project's settings, and a failure keeps the edit",
  async () => {
    const command = ["prettier", "--write", "{path}"];
    const formatters = [{ name: "prettier", extensions: [".js"], root_markers: [".prettierrc"], command }];
    await using repo = await workspace({ "web/.prettierrc": '{"semi":false}' }, {
      settings: { formatter: { enabled: true, timeout: 60, formatters }, tools: { stale_guard_mode: "block" } },
    });
    const path = "web/src/my app.js";

    const { text } = await repo.call("write", { path, content: "let   a={b:1};" });
    assert.match(text, /status="changed".*Project root: web\n.*changed paths: web\/src\/my app.js\n/s);
    assert.equal(repo.files()[path], "let a = { b: 1 }\n");
    assert.match((await repo.call("edit", { path, old_str: "1", new_str: "2" })).text, /status="unchanged"/);
    assert.match((await repo.call("edit", { path, old_str: "}", new_str: "" })).text, /status="failed".*SyntaxError/s);
    assert.equal(repo.files()[path], "let a = { b: 2 \n");
  },
);
