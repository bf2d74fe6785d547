import assert from "node:assert/strict";
import { spawnYuj } from "../support/cli.ts";
import { serversFile } from "../support/mcp.ts";
import { stdioEntry } from "../support/mcp_server.ts";
import { serveModel } from "../support/model_server.ts";
import { expectSleepers, uniqueSeconds } from "../support/processes.ts";
import { scratch, writeFiles } from "../support/sandbox_home.ts";

Deno.test("a server that ignores the end of its input and SIGTERM ends with the runtime, however that ends", async () => {
  await Promise.all([undefined, "SIGTERM", "SIGHUP", "SIGKILL"].map(async (signal) => {
    using place = scratch();
    const seconds = uniqueSeconds(), asked = Promise.withResolvers(), answer = Promise.withResolvers();
    await using model = serveModel(() => (asked.resolve(), answer.promise));
    const { command, args } = stdioEntry({ stubborn: seconds });
    writeFiles(place.base, {
      "servers.json": serversFile({ s: { command: ["sh", "-c", '"$@"; true', "sh", command, ...args] } }),
    });
    const flags = ["--base-url", model.url, "--mcp-config", "../servers.json"];
    const child = spawnYuj(["task", ...flags], { env: place.env, cwd: place.root });
    await Promise.all([asked.promise, expectSleepers(seconds, 1)]);
    if (signal) child.kill(signal);
    else answer.resolve({ text: "done" });
    await child.output();
    answer.resolve({ text: "done" });
    await expectSleepers(seconds, 0);
    const { stdout } = await new Deno.Command("ps", { args: ["-A", "-ww", "-o", "args="] }).output();
    assert.ok(!new TextDecoder().decode(stdout).includes(seconds), signal);
  }));
});
