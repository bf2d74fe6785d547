import { Language, Parser, type Tree } from "web-tree-sitter";
import { grammarFile, parserFile } from "./assets.ts";

await Parser.init({ wasmBinary: Deno.readFileSync(parserFile()) });

/** A grammar is never unloaded, so load each one once. */
export async function loadGrammar(name: string): Promise<Language> {
  return await Language.load(Deno.readFileSync(grammarFile(name)));
}

/**
 * Parses until `deadline`, a time on the `performance` clock, and gives undefined past it. The tree lives in
 * WebAssembly memory until it is disposed. Its offsets count UTF-16 units.
 */
export function parse(grammar: Language, text: string, deadline: number): (Tree & Disposable) | undefined {
  const parser = new Parser();
  try {
    const tree = parser.setLanguage(grammar).parse(text, null, {
      progressCallback: () => performance.now() > deadline,
    });
    return tree ? Object.assign(tree, { [Symbol.dispose]: () => tree.delete() }) : undefined;
  } finally {
    parser.delete();
  }
}
