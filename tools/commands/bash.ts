import { z } from "zod";
import type { WorkerContext } from "../context.ts";
import type { ToolOutput } from "../result.ts";
import { defineTool } from "../tool.ts";

export const bash = defineTool({
  name: "bash",
  description: "Run a bash command in the repository root and return its output. Each call is a fresh shell " +
    "with no input, so cd and variables do not carry over.",
  input: z.strictObject({
    cmd: z.string(),
    background: z.boolean().default(false).describe("Return at once and keep it running"),
  }),
  grant: "run",
  effect: "execute",
  omits: ({ tools }) => tools.background_enabled ? [] : ["background"],
  subject: ({ cmd }) => cmd,
  command: ({ cmd }) => cmd,
  standsAlone: ({ background }) => !background,
  deadline: (_, { tools }) => tools.bash_timeout,
  rawOutput: true,
  async run({ cmd, background }, context: WorkerContext): Promise<ToolOutput> {
    if (background) {
      const id = (await import("./background.ts")).startBackground(cmd, context);
      return { text: `Started background process ${id}. Read its output with bash_poll; stop it with bash_kill.` };
    }
    const { Process, shell } = await import("./process.ts");
    const process = new Process(shell(cmd, context));
    const code = await process.complete(context.signal);
    const { text, dropped } = process.output.take();
    if (code === null) {
      const { stopped } = await import("./stopped.ts");
      const seconds = context.settings.tools.bash_timeout;
      return stopped(context.signal, `command timed out after ${seconds}s`, { text, dropped });
    }
    const output = { text: text || "(command produced no output)", dropped, data: { exit_code: code } };
    return code === 0 ? output : { ...output, status: "error", notes: [`[exit code: ${code}]`] };
  },
});
