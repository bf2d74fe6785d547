import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { scratch, writeFiles } from "./sandbox_home.ts";

const START_MS = 180_000;

/** A real `kube-apiserver` and `etcd` on loopback, with no controller, scheduler or node. */
export async function apiServer() {
  const place = scratch(), { base } = place, token = crypto.randomUUID();
  const listeners = [0, 0, 0].map((port) => Deno.listen({ hostname: "127.0.0.1", port }));
  const [port, store, peer] = listeners.map((listener) => listener.addr.port);
  listeners.forEach((listener) => listener.close());
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFiles(base, {
    key: privateKey.export({ type: "pkcs1", format: "pem" }),
    tokens: `${token},admin,1,system:masters\n`,
  });
  const start = (program, flags) =>
    new Deno.Command("sh", {
      args: [
        "-c",
        'exec "$@" >>log 2>&1',
        "sh",
        program,
        ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      ],
      cwd: base,
      env: place.env,
      clearEnv: true,
      stdin: "null",
    }).spawn();
  const children = [
    start("etcd", {
      "listen-client-urls": `http://127.0.0.1:${store}`,
      "advertise-client-urls": `http://127.0.0.1:${store}`,
      "listen-peer-urls": `http://127.0.0.1:${peer}`,
      "initial-advertise-peer-urls": `http://127.0.0.1:${peer}`,
      "initial-cluster": `default=http://127.0.0.1:${peer}`,
    }),
    start("kube-apiserver", {
      "etcd-servers": `http://127.0.0.1:${store}`,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": port,
      "cert-dir": ".",
      "token-auth-file": "tokens",
      "service-account-issuer": "https://127.0.0.1",
      "service-account-key-file": "key",
      "service-account-signing-key-file": "key",
      "service-cluster-ip-range": "10.0.0.0/24",
    }),
  ];
  const server = {
    /** Gets `path`, or posts `body` there with unknown fields refused. */
    async request(path, body) {
      using client = Deno.createHttpClient({ caCerts: [Deno.readTextFileSync(join(base, "apiserver.crt"))] });
      const response = await fetch(`https://127.0.0.1:${port}${path}?fieldValidation=Strict`, {
        client,
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        ...body && { method: "POST", body: JSON.stringify(body) },
      });
      return { status: response.status, warning: response.headers.get("warning"), text: await response.text() };
    },
    async [Symbol.asyncDispose]() {
      await Promise.allSettled(children.map(async (child) => (child.kill("SIGKILL"), await child.status)));
      place[Symbol.dispose]();
    },
  };
  let hasEnded = false;
  for (const child of children) child.status.then(() => hasEnded = true);
  for (const deadline = Date.now() + START_MS; !hasEnded && Date.now() < deadline;) {
    if ((await server.request("/readyz").catch(() => {}))?.status === 200) return server;
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
  const log = Deno.readTextFileSync(join(base, "log")).slice(-2000);
  await server[Symbol.asyncDispose]();
  throw new Error(`kube-apiserver did not start:\n${log}`);
}
