import { resumeSession, startSession } from "../../runtime/session/open.ts";
import { readFiles, scratch, writeFiles } from "./sandbox_home.ts";

/**
 * A model in this process that plays `model.script`, and keeps each request in `model.requests`. An entry is as for
 * `serveModel`: `{ text }`, `{ tool, input }`, `{ calls }`, or a function of the request. After the last it says "done".
 */
export function scriptedModel(script = [], { name = "scripted", window } = {}) {
  let count = 0;
  const model = {
    name,
    window,
    script: [...script],
    requests: [],
    async complete(request, options) {
      model.requests.push({ ...request, messages: [...request.messages] });
      let entry = model.script.shift() ?? { text: "done" };
      if (typeof entry === "function") entry = await entry(request, options);
      const calls = (entry.calls ?? (entry.tool ? [entry] : [])).map(({ id, tool, input }) => ({
        id: id ?? `call_${++count}`,
        name: tool,
        arguments: JSON.stringify(input ?? {}),
      }));
      return { text: entry.text ?? "", calls, cut: entry.cut, usage: entry.usage, reasoning: entry.reasoning };
    },
  };
  return model;
}

/**
 * An open session on a throwaway workspace, with the real sandbox. `options` are the session's; unless they say
 * otherwise, the model is scripted and every request for approval is granted. `prepare(place)` runs before it opens.
 */
export async function workspace(files = {}, { prepare, ...options } = {}) {
  const place = scratch(files);
  const model = scriptedModel();
  const env = { ...place.env, ...options.env };
  const all = { cwd: place.root, model, approve: () => ({ approve: true }), ...options, env };
  await prepare?.(place);
  const repo = {
    ...place,
    env,
    model: all.model,
    session: await startSession(all).catch((error) => {
      place[Symbol.dispose]();
      throw error;
    }),
    /** Gives the `tool_result` event. */
    call: (tool, input) => repo.session.call(tool, input),
    /** Plays a script, and gives the outcome with that run's `events`, `results` and `requests`. */
    async run(script, text = "task") {
      const seen = repo.model.requests.length;
      repo.model.script = [...script];
      const run = repo.session.run(text ?? undefined);
      const events = await Array.fromAsync(run);
      const results = events.filter(({ type }) => type === "tool_result");
      return { ...await run.outcome, events, results, requests: repo.model.requests.slice(seen) };
    },
    /** Closes the session and resumes it. */
    async reopen(more = {}) {
      await repo.session.close();
      repo.session = await resumeSession(repo.session.id, { ...all, ...more });
    },
    files: () => readFiles(place.root),
    write: (more) => writeFiles(place.root, more),
    async [Symbol.asyncDispose]() {
      await repo.session.close();
      place[Symbol.dispose]();
    },
  };
  return repo;
}
