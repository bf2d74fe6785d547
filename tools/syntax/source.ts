import type { Language, Tree } from "web-tree-sitter";
import type { WorkerContext } from "../context.ts";
import { fileError, type Located } from "../files/paths.ts";
import { isBinary, toContent } from "../files/text.ts";
import { ToolError } from "../result.ts";
import type { LanguageName } from "./languages.ts";

/** A grammar that parses until the call's deadline. */
export interface Syntax {
  grammar: Language;
  /** On the `performance` clock. Parsing never yields, so it would not see the call's signal. */
  deadline: number;
  parse(content: string): Tree & Disposable;
}

export function deadlineOf({ settings }: WorkerContext): number {
  return performance.now() + settings.tools.grep_timeout * 1000;
}

export function outOfTime(): ToolError {
  const message = "the search timed out. Use a narrower path or a simpler query.";
  return new ToolError("timeout", message, { status: "timed_out" });
}

function loadedGrammars(): Map<LanguageName, Promise<Language>> {
  return new Map();
}

export async function openSyntax(language: LanguageName, deadline: number, context: WorkerContext): Promise<Syntax> {
  try {
    const { loadGrammar, parse } = await import("./tree_sitter.ts");
    const loaded = context.shared(loadedGrammars);
    if (!loaded.has(language)) loaded.set(language, loadGrammar(language));
    const grammar = await loaded.get(language)!;
    return {
      grammar,
      deadline,
      parse(content): Tree & Disposable {
        const tree = performance.now() < deadline && parse(grammar, content, deadline);
        if (!tree) throw outOfTime();
        return tree;
      },
    };
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    throw new ToolError("backend_unavailable", `the ${language} parser cannot be loaded (${cause}). Use grep.`);
  }
}

export function checkSize(path: string, size: number, { settings }: WorkerContext): void {
  const most = settings.tools.structural_max_file_bytes;
  if (size > most) throw new ToolError("too_large", `${path} has ${size} bytes; ${most} can be parsed. Use grep.`);
}

/** A regular file's content, in the form of `toContent`. */
export function readSource({ real, path }: Located, context: WorkerContext): string {
  try {
    checkSize(path, Deno.statSync(real).size, context);
    const bytes = Deno.readFileSync(real);
    if (isBinary(bytes)) throw new ToolError("binary_file", `${path} is a binary file, which cannot be parsed.`);
    return toContent(bytes);
  } catch (error) {
    throw fileError(error, path);
  }
}
