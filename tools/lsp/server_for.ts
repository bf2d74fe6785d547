import { z } from "zod";
import type { WorkerContext } from "../context.ts";
import { defineOperation } from "../tool.ts";

const output = z.object({ name: z.string(), command: z.array(z.string()) }).nullable();

/** The language server that would take a file, without starting it. */
export const serverFor = defineOperation({
  name: "server_for",
  grant: "run",
  output,
  async run({ path }: { path: string }, context: WorkerContext): Promise<z.infer<typeof output>> {
    const { spec } = await (await import("./installed.ts")).findServer(path, context);
    return spec ? { name: spec.name, command: spec.command } : null;
  },
});
