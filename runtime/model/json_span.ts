/** How far a JSON object or array reaches, found without parsing it. */
export interface JsonSpan {
  /** The offset after its closing bracket. Undefined when the text ends first. */
  end?: number;
  depth: number;
  /** Its text, with raw line breaks and tabs inside strings escaped. They can mean nothing else there. */
  text: string;
}

export function jsonSpan(source: string, start: number): JsonSpan {
  let [level, depth, copied, quoted, text] = [0, 0, start, false, ""];
  for (let at = start; at < source.length; at++) {
    const char = source[at];
    if (char === '"') quoted = !quoted;
    else if (quoted && char === "\\") at++;
    else if (quoted && char < " ") {
      text += source.slice(copied, at) + JSON.stringify(char).slice(1, -1);
      copied = at + 1;
    } else if (quoted) continue;
    else if (char === "{" || char === "[") depth = Math.max(depth, ++level);
    else if ((char === "}" || char === "]") && --level === 0) {
      return { end: at + 1, depth, text: text + source.slice(copied, at + 1) };
    }
  }
  return { depth, text: text + source.slice(copied) };
}
