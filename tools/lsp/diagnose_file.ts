import { z } from "zod";
import type { WorkerContext } from "../context.ts";
import { tag } from "../markup.ts";
import { ToolError } from "../result.ts";
import { defineOperation } from "../tool.ts";
import { MAX_DIAGNOSTICS, SEVERITIES } from "./servers.ts";

/** The most characters shown of one diagnostic's message. */
export const MAX_MESSAGE_CHARS = 500;

const output = z.object({ report: z.string().optional(), problem: z.string().optional() });

/** The `<lsp_diagnostics>` of a file as it is now, or why there are none. A file with no server gives neither. */
export const diagnoseFile = defineOperation({
  name: "diagnose_file",
  grant: "run",
  output,
  async run({ path }: { path: string }, context: WorkerContext): Promise<z.infer<typeof output>> {
    if (!(await (await import("./installed.ts")).findServer(path, context)).spec) return {};
    const { lsp } = context.settings;
    const { diagnose, serve } = await import("./pool.ts");
    try {
      const served = await serve(path, context);
      if (!served) return {};
      const found = await diagnose(served, lsp.diagnostics_timeout_s, context);
      const shown = found.filter(({ severity }) => severity <= SEVERITIES.indexOf(lsp.min_severity) + 1);
      const entries = shown.slice(0, MAX_DIAGNOSTICS).map(({ severity, line, column, message }) => {
        const text = message.replace(/\s+/g, " ").slice(0, MAX_MESSAGE_CHARS).toWellFormed();
        const level = SEVERITIES[severity - 1];
        return `<diagnostic severity="${level}" line="${line}" column="${column}">${text}</diagnostic>`;
      });
      const [errors, warnings] = [1, 2].map((level) => found.filter(({ severity }) => severity === level).length);
      const omitted = shown.length - entries.length || undefined;
      const attributes = { file: path, server: served.server.spec.name, errors, warnings, omitted };
      return { report: tag("lsp_diagnostics", attributes, entries.join("\n") || undefined) };
    } catch (error) {
      if (error instanceof ToolError) return { problem: error.message };
      throw error;
    }
  },
});
