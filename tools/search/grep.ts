import { z } from "zod";
import { defineTool } from "../tool.ts";

export const grep = defineTool({
  name: "grep",
  description: "Search file contents by regex.",
  input: z.strictObject({
    pattern: z.string(),
    path: z.string().default("."),
    glob: z.string().optional(),
    page: z.int().default(1),
  }),
  grant: "search",
  effect: "inspect",
  subject: ({ path }) => path,
  paths: ({ path }) => [path],
  deadline: (_, { tools }) => tools.grep_timeout,
  run: async (input, context) => ({ text: await (await import("./find_lines.ts")).findLines(input, context) }),
});
