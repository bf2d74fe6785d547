import { Process, shell } from "../commands/process.ts";
import type { Scope, WorkerContext } from "../context.ts";
import { hasExtension } from "../files/file_kind.ts";
import { availableServers, KNOWN_PROGRAMS, type ServerSpec } from "./servers.ts";

/** A Worker may not look into the folders of `PATH`, so a shell does. */
async function installed(scope: Scope): Promise<ServerSpec[]> {
  const process = new Process(shell('for p; do command -v "$p" >/dev/null && echo "$p"; done', scope, KNOWN_PROGRAMS));
  await process.ended;
  const found = process.output.take().text.split("\n");
  return availableServers(scope.settings.lsp, (program) => found.includes(program));
}

/** The first server that takes such a file. */
export async function serverSpecFor(path: string, context: WorkerContext): Promise<ServerSpec | undefined> {
  return (await context.shared(installed)).find(({ extensions }) => hasExtension(path, extensions));
}
