// Lends a tool to a session of `yuj serve`, and prints the agent's answer.
//
//   deno run --allow-net examples/device_client.ts 'http://127.0.0.1:5125/#key=KEY' "What time is it here?"
import { EventSourceParserStream } from "eventsource-parser/stream";

const [link, query = "What time is it on my device?"] = Deno.args;
if (!URL.canParse(link)) {
  console.error('Give the link that "yuj serve" printed, and then a question.');
  Deno.exit(2);
}
const { origin, hash } = new URL(link);
const key = new URLSearchParams(hash.slice(1)).get("key") ?? "";

async function call(path: string, body?: object): Promise<Response> {
  const init = { method: body ? "POST" : "GET", headers: { "X-API-KEY": key }, body: JSON.stringify(body) };
  const response = await fetch(`${origin}/api/${path}`, init);
  if (response.ok) return response;
  console.error((await response.json()).error.message);
  Deno.exit(1);
}

const clock = {
  tool_id: "device_get_time",
  description: "The time and the time zone on the user's device.",
  parameters: { type: "object", properties: {} },
};
const { session_id } = await (await call("sessions", { context: { device_tools: [clock] } })).json();
const session = `sessions/${session_id}`;

// The stream comes first: the model is told of a lent tool only while somebody listens.
const stream = await call(`${session}/stream`);
await call(`${session}/query`, { query });

for await (
  const { data } of stream.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())
) {
  const { type, payload } = JSON.parse(data);
  if (type === "device_tool_call") {
    const result = { time: new Date().toISOString(), zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
    await call(`${session}/device_tools/${payload.call_id}/result`, {
      call_token: payload.call_token,
      status: "ok",
      result,
    });
  }
  if (type === "run_end") {
    console.log(payload.message);
    Deno.exit(payload.reason === "completed" ? 0 : 1);
  }
}
console.error("The server closed the stream before the run ended.");
Deno.exit(1);
