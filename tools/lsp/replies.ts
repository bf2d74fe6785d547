import { fileURLToPath } from "node:url";
import { z } from "zod";

const position = z.object({ line: z.number(), character: z.number() });
const range = z.object({ start: position });
const markup = z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)]);

/** Lines and columns count from 1. Severity runs from 1, an error, to 4, a hint. */
export interface Diagnostic {
  severity: number;
  line: number;
  column: number;
  message: string;
}

export const diagnostics: z.ZodType<Diagnostic[]> = z.array(
  z.object({ range, severity: z.int().min(1).max(4).catch(1), message: markup }).transform((
    { range: { start }, severity, message },
  ) => ({ severity, line: start.line + 1, column: start.character + 1, message })),
);

export const published = z.object({ uri: z.string(), version: z.number().nullish(), diagnostics });

/** The reply of tsserver itself, whose positions count from 1. */
export const tsserverDiagnostics: z.ZodType<Diagnostic[]> = z.object({
  body: z.array(
    z.object({ start: z.object({ line: z.number(), offset: z.number() }), text: z.string(), category: z.string() }),
  ),
}).transform(({ body }) =>
  body.map(({ start, text, category }) => ({
    severity: category === "error" ? 1 : category === "warning" ? 2 : 4,
    line: start.line,
    column: start.offset,
    message: text,
  }))
);

/** A `Location`, or a `LocationLink` as one. */
export const location = z.union([
  z.object({ uri: z.string(), range }),
  z.object({ targetUri: z.string(), targetSelectionRange: range })
    .transform((link) => ({ uri: link.targetUri, range: link.targetSelectionRange })),
]);

export const hoverText = z.object({ contents: z.union([markup, z.array(markup)]) })
  .transform(({ contents }) => [contents].flat().join("\n\n"));

/** How a server offers pull diagnostics, at its start or in a later registration. */
export const pullOptions = z.object({ identifier: z.string().optional() }).catch({});

export const capabilities = z.object({
  capabilities: z.looseObject({
    // A number is the older form, in which 0 alone means that no document is sent.
    textDocumentSync: z.union([z.number(), z.object({ openClose: z.unknown() }).transform((sync) => sync.openClose)])
      .catch(false),
    executeCommandProvider: z.object({ commands: z.array(z.string()) }).nullish(),
  }),
}).transform((result) => result.capabilities);

/** Servers escape a URI each in their own way, so URIs are compared as paths. Any other scheme stays as it is. */
export function pathOf(uri: string): string {
  try {
    return fileURLToPath(uri);
  } catch {
    return uri;
  }
}
