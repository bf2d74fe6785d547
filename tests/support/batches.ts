import assert from "node:assert/strict";
import { serveModel } from "./model_server.ts";
import { writeFiles } from "./sandbox_home.ts";

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"];
  const { success, stdout, stderr } = new Deno.Command("git", { cwd, args: [...identity, ...args] }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).trim();
}

/** Commits `files` and whatever else is in the folder, and gives the commit's id. */
export function commit(root, files = {}) {
  writeFiles(root, files);
  git(root, "init", "-q");
  git(root, "add", "--all");
  git(root, "commit", "-q", "--allow-empty", "-m", "Change files");
  return git(root, "rev-parse", "HEAD");
}

/** A model that runs each task's text as a command and then says "done". `first(task)` may answer in its place. */
export function obedientModel(first = () => {}) {
  return serveModel(async ({ messages }) => {
    const task = messages.find(({ role }) => role === "user").content;
    if (messages.some(({ role }) => role === "assistant")) return { text: "done" };
    return await first(task) ?? { tool: "bash", input: { cmd: task } };
  });
}

export const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
export const readLines = (path) =>
  Deno.readTextFileSync(path).split("\n").filter(Boolean).map((line) => JSON.parse(line));

/** The result of the first call that a task made. */
export const outputOf = (folder, id) =>
  readLines(folder.fileOf(id, "trace.jsonl")).find(({ type }) => type === "tool_result").text;
