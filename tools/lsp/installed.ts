import { Process, shell } from "../commands/process.ts";
import type { Scope, WorkerContext } from "../context.ts";
import { hasExtension } from "../files/file_kind.ts";
import { locate, type Located } from "../files/paths.ts";
import { availableServers, KNOWN_PROGRAMS, type ServerSpec } from "./servers.ts";

/** The test of `isOnPath`, for the sandbox's own `PATH`. A Worker may not look into those folders, so a shell does. */
const LIST_INSTALLED = `for p; do
  type -aP "$p" | while read -r found; do
    if [ "$found" -ef "\${found%/*}/rustup" ]; then ls "\${RUSTUP_HOME:-$HOME/.rustup}"/toolchains/*/bin/"$p" || continue; fi
    echo "$p"
  done
done`;

async function installed(scope: Scope): Promise<ServerSpec[]> {
  const process = new Process(shell(LIST_INSTALLED, scope, KNOWN_PROGRAMS));
  await process.ended;
  const found = process.output.take().text.split("\n");
  return availableServers(scope.settings.lsp, (program) => found.includes(program));
}

/** Where a path leads, and the first server that takes such a file. */
export async function findServer(given: string, context: WorkerContext): Promise<Located & { spec?: ServerSpec }> {
  const file = await locate(given, "read", { ...context, readRoots: [] });
  const servers = await context.shared(installed);
  return { ...file, spec: servers.find(({ extensions }) => hasExtension(file.path, extensions)) };
}
