import type { Redirect, Word } from "./types.ts";
import { isAssignment, type Reading, simpleCommand, wordAt } from "./words.ts";

const TOKEN =
  /[ \t]*(?:(2>&1)(?=[ \t;|]|$)|((?:[\w./:=,+@%*~-]|'[^']*'|"[^"\\$`]*")+)|(&&|\|\||[;|])|(?:#[^\n]*)?\n*$)/y;

/** Words that start something other than a simple command. */
export const RESERVED = /^(?:if|then|elif|else|fi|case|esac|for|select|while|until|do|done|in|function|[{}!]|\[\[)$/;

/**
 * Reads words and simple quotes, joined by `&&`, `||`, `;` or `|`, which is most of what a model runs. Anything else
 * gives undefined, and needs the grammar.
 */
export function readPlain(source: string): Reading | undefined {
  const token = new RegExp(TOKEN);
  const reading: Reading = { commands: [], scripts: [], single: true };
  let words: Word[] = [];
  let redirects: Redirect[] = [];
  let readsPipe = false;
  for (let match; (match = token.exec(source));) {
    const [whole, merge, word, operator] = match;
    const end = token.lastIndex;
    if (word) {
      if (words.length === 0 && (!/^[\w./'"]/.test(word) || RESERVED.test(word) || isAssignment(word))) {
        return undefined;
      }
      words.push(wordAt(source, { start: end - word.length, end }));
      continue;
    }
    if (words.length === 0 || whole.startsWith("#")) return undefined;
    if (merge) {
      reading.single = false;
      redirects.push({ operator: ">&", descriptor: 2, target: wordAt(source, { start: end - 1, end }), writes: false });
      continue;
    }
    reading.commands.push(simpleCommand(source, { words, redirects, readsPipe }));
    if (!operator) return reading;
    [words, redirects, readsPipe, reading.single] = [[], [], operator === "|", false];
  }
  return undefined;
}
