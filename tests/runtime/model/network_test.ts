import assert from "node:assert/strict";
import { serveModel } from "../../support/model_server.ts";
import { testNeeding } from "../../support/needs.ts";
import { connectTo, ENV } from "./harness.ts";

const NETWORK = import.meta.resolve("../../../runtime/model/network.ts");

// Proxy variables belong to the whole process, so this runs in one of its own.
Deno.test("a proxy carries requests to other hosts, but none to loopback or to a host in NO_PROXY", async () => {
  await using direct = serveModel([], { routes: { "/": "direct" } });
  await using proxy = serveModel([], { routes: { "/": "proxy" } });
  const port = new URL(direct.origin).port;
  // This address reaches the server above, but is not written as loopback is, so it stands for another host.
  const [other, otherName] = [`http://[::ffff:7f00:1]:${port}`, "::ffff:7f00:1"];
  const cases = [
    [{ HTTP_PROXY: proxy.origin }, direct.origin, "direct"],
    [{ http_proxy: proxy.origin, NO_PROXY: "a.invalid" }, `http://localhost:${port}`, "direct"],
    [{ ALL_PROXY: proxy.origin }, direct.origin, "direct"],
    [{ HTTP_PROXY: proxy.origin }, "http://model.invalid", "proxy"],
    [{ http_proxy: proxy.origin }, other, "proxy"],
    [{ HTTP_PROXY: proxy.origin, NO_PROXY: otherName }, other, "direct"],
    [{ HTTP_PROXY: proxy.origin, NO_PROXY: "a.invalid", no_proxy: otherName }, other, "direct"],
    [{ HTTP_PROXY: proxy.origin, no_proxy: "*" }, other, "direct"],
    [{}, other, "direct"],
  ];
  const script = `import { fetchWith } from ${JSON.stringify(NETWORK)};
    const answers = [];
    for (const [env, url] of ${JSON.stringify(cases)}) answers.push(await (await fetchWith(env)(url)).json());
    console.log(JSON.stringify([answers, Deno.env.get("HTTP_PROXY"), Deno.env.get("NO_PROXY")]));`;
  const env = { HTTP_PROXY: proxy.origin, NO_PROXY: "kept.invalid" };
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["eval", script], env, stderr: "inherit" })
    .output();
  assert.deepEqual(JSON.parse(new TextDecoder().decode(stdout)), [cases.map((row) => row[2]), ...Object.values(env)]);
});

testNeeding(
  ["openssl"],
  "a private authority is trusted through any of three variables, and not otherwise",
  async () => {
    const cwd = Deno.makeTempDirSync();
    try {
      const make = (name, ...rest) => {
        const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
        const args = ["req", "-x509", ...key, "-out", `${name}.pem`, "-subj", `/CN=${name}`, ...rest];
        assert.ok(new Deno.Command("openssl", { args, cwd }).outputSync().success);
      };
      make("ca");
      const leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"];
      make("leaf", "-CA", "ca.pem", "-CAkey", "ca.key", ...leaf);
      const [cert, key] = ["pem", "key"].map((ending) => Deno.readTextFileSync(`${cwd}/leaf.${ending}`));
      await using server = serveModel([], { cert, key });
      const ask = async (env) => {
        const { model } = await connectTo(server.url, {}, { ...ENV, ...env });
        const request = { system: "", tools: [], messages: [], maxTokens: 9 };
        return (await model.complete(request, { signal: new AbortController().signal, onDelta() {} })).text;
      };
      for (const name of ["DENO_CERT", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"]) {
        assert.equal(await ask({ [name]: `${cwd}/ca.pem` }), "done");
      }
      await assert.rejects(ask({}), { kind: "fatal", message: /SSL_CERT_FILE/ });
      await assert.rejects(ask({ DENO_CERT: `${cwd}/missing.pem` }), { name: "UsageError", message: /DENO_CERT/ });
    } finally {
      Deno.removeSync(cwd, { recursive: true });
    }
  },
);
