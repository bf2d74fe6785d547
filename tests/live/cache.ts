// Checks the benchmark's claim against a real llama-server's own counts. The replies are scripted, so that the run is
// long whatever the model: the server reads each prompt, and answers with one token, which is dropped.
import { settingsSchema } from "../../runtime/config/schema.ts";
import { connect } from "../../runtime/model/connect.ts";
import { resultSizes, work, workTool } from "../support/long_task.ts";
import { scriptedModel, workspace } from "../support/workspace.ts";

const LIMIT = 1.8;
/** The benchmark's window, to which its result sizes belong. */
const FULL_WINDOW = 20_480;

/** Results shrink with the window, so a small and quick run takes its steps as often as the benchmark does. */
export async function checkCache(origin, { window = 4096, turns = 60 } = {}) {
  const settings = settingsSchema.parse({ server: { base_url: origin }, model: { context_size: window } });
  const real = await connect({ settings, env: { HOME: "/nonexistent" }, signal: new AbortController().signal });
  const scale = real.window / FULL_WINDOW;
  const sizes = resultSizes(turns, { median: 1500 * scale, most: Math.round(12_000 * scale) });
  const script = scriptedModel(sizes.map((size, id) => work(id, size)));
  const counts = [];
  const model = {
    name: "scripted",
    window: real.window,
    async complete(request, options) {
      const count = async (messages) =>
        (await real.model.complete({ ...request, messages, maxTokens: 1 }, options)).usage;
      // The last turn is counted as the growth that it causes, so a step's request first goes without it. The second
      // request starts with the first, so the server reads no more than it would for the second alone.
      const stepped = repo.session.history().at(-1).type === "context_step";
      const before = stepped ? await count(request.messages.slice(0, -2)) : undefined;
      const usage = await count(request.messages);
      const read = [before, usage].reduce((sum, each) => sum + (each ? each.input - each.cached : 0), 0);
      counts.push({ stepped, input: usage.input, read, fresh: usage.input - (before ?? counts.at(-1))?.input });
      return { ...await script.complete(request, options), usage };
    },
  };
  const options = { model, tools: [workTool], allowedTools: ["work"], systemPrompt: "Do the work.", unattended: true };
  await using repo = await workspace({}, options);
  const { reason, message } = await repo.session.run("Check every module.").outcome;

  const sum = (key) => counts.slice(1).reduce((total, count) => total + count[key], 0);
  const [ratio, steps] = [sum("read") / sum("fresh"), counts.filter(({ stepped }) => stepped).length];
  const overflowed = repo.session.history().some((event) => event.reason === "overflow");
  const faults = [
    reason !== "completed" && message,
    overflowed && "A request overflowed.",
    steps === 0 && "No step was taken, so the run proves nothing.",
    !(ratio <= LIMIT) && `The server read more than ${LIMIT} times the new tokens.`,
  ];
  return {
    window: real.window,
    turns: counts.length - 1,
    steps,
    "largest prompt": Math.max(...counts.map(({ input }) => input)),
    "new tokens": sum("fresh"),
    "tokens read": sum("read"),
    ratio: Number(ratio.toFixed(2)),
    fault: faults.find(Boolean) ?? "",
  };
}
