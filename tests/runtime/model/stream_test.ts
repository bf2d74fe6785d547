import assert from "node:assert/strict";
import { MAX_REPLY_BYTES } from "../../../runtime/model/stream.ts";
import { sse } from "../../support/model_server.ts";
import { connectTo, conversation, D, END, PROVIDERS, refusal } from "./harness.ts";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const never = () => new Promise(() => {});
const encoded = (...items) => sse(...items).bytes();
const streamed = (chunks) =>
  new Response(ReadableStream.from(chunks()), { headers: { "content-type": "text/event-stream" } });

Deno.test("a slow prefill, before or after the headers, outlasts timeout_connect and takes one request", async () => {
  await using talk = await conversation({ server: { timeout_connect: 0.1 } });
  const before = () => pause(250).then(() => ({ text: "Hi" }));
  const after = () =>
    streamed(async function* () {
      await pause(250);
      yield await encoded(D({ content: "Hi" }), END("stop"));
    });
  for (const reply of [before, after]) assert.equal((await talk.ask([reply])).text, "Hi");
  assert.equal(talk.server.requests.length, 2);
});

Deno.test("silence past timeout_read fails and names the setting", async () => {
  await using talk = await conversation({ server: { timeout_read: 0.1 } });
  const stalled = () =>
    streamed(async function* () {
      yield await encoded(D({ content: "Hi" }));
      await never();
    });
  for (const reply of [never, stalled]) {
    await assert.rejects(talk.ask([reply]), /silent for 0.1 s.*server.timeout_read/);
  }
});

Deno.test("timeout_read limits silence and not the whole reply", async () => {
  await using talk = await conversation({ server: { timeout_read: 1 } });
  const steady = streamed(async function* () {
    for (let at = 0; at < 24; at++) yield await pause(50).then(() => encoded(": keep-alive\n\n"));
    yield await encoded(D({ content: "Hi" }), END("stop"));
  });
  assert.equal((await talk.ask([steady])).text, "Hi");
});

Deno.test("a reply may be split at any byte", async () => {
  await using talk = await conversation();
  const dribble = (...items) =>
    streamed(async function* () {
      for (const byte of await encoded(...items)) yield await pause(0).then(() => Uint8Array.of(byte));
    });
  assert.equal((await talk.ask([dribble(D({ content: "é😀" }), "data: [DONE]")])).text, "é😀");
  await assert.rejects(talk.ask([dribble('error: {"message":"boom"}\r\n\r\ndata: [DONE]\r\n\r\n')]), /boom/);
});

Deno.test("an abort ends a request that is under way", async () => {
  await using talk = await conversation();
  const stop = new AbortController();
  await assert.rejects(talk.ask([() => (stop.abort(), never())], { signal: stop.signal, retries: 5 }), {
    name: "AbortError",
  });
  assert.deepEqual(talk.retries, []);
});

Deno.test("an endless reply is refused at the size limit", async () => {
  await using talk = await conversation();
  const filler = new Uint8Array(1 << 20).fill(0x78);
  let sent = 0;
  const endless = streamed(function* () {
    for (;; sent += filler.length) yield filler;
  });
  await assert.rejects(talk.ask([endless], { retries: 5 }), { kind: "fatal", message: /over 64 MB/ });
  assert.ok(sent < 2 * MAX_REPLY_BYTES);
});

Deno.test("a reply that is no stream is an error that shows the address", async () => {
  await using talk = await conversation();
  for (
    const [reply, words] of [
      [Response.json({ error: "Unexpected endpoint or method. (POST /chat/completions)" }), "Unexpected endpoint"],
      [new Response("<html><title>Sign in</title></html>", { headers: { "content-type": "text/html" } }), ": Sign in."],
      [Response.redirect(`${talk.server.origin}/other/chat/completions`, 307), "moved to"],
    ]
  ) {
    const { kind, message } = await talk.ask([reply], { retries: 5 }).catch((error) => error);
    assert.ok(kind === "fatal" && message.includes(`${talk.server.url}/chat/completions`), message);
    assert.ok(message.includes(words), message);
  }
  assert.equal(talk.server.requests.length, 3);
});

Deno.test("the key is sent, and is in no error even when the server repeats it", async () => {
  const api_key = "dummy-key-123";
  for (const provider of PROVIDERS) {
    await using talk = await conversation({ server: { provider, api_key } });
    for (const reply of [refusal(401, `Bad key ${api_key}`), sse({ error: { message: `Bad key ${api_key}` } })]) {
      await assert.rejects(talk.ask([reply]), /Bad key \[REDACTED:key\]/);
    }
    const { headers } = talk.server.hits.at(-1);
    assert.equal(
      provider === "anthropic" ? `Bearer ${headers["x-api-key"]}` : headers.authorization,
      `Bearer ${api_key}`,
    );
    const broken = connectTo(talk.server.url, { server: { api_key: `${api_key}\nx` } });
    await assert.rejects(broken, ({ name, message }) => name === "UsageError" && !message.includes(api_key));
  }
});
