/** V8 prepares only this much of what it searches for. Past it, repetitive text takes quadratic time. */
const NATIVE_CHARS = 250;

/** `text.indexOf(sought, from)` in linear time, by Knuth, Morris and Pratt's method when `sought` is long. */
export function findText(text: string, sought: string, from = 0): number {
  const first = text.indexOf(sought.slice(0, NATIVE_CHARS), from);
  if (first < 0 || text.startsWith(sought, first)) return first;
  const fallback = new Uint32Array(sought.length);
  const extend = (matched: number, code: number): number => {
    while (matched > 0 && sought.charCodeAt(matched) !== code) matched = fallback[matched - 1];
    return sought.charCodeAt(matched) === code ? matched + 1 : 0;
  };
  for (let i = 1; i < sought.length; i++) fallback[i] = extend(fallback[i - 1], sought.charCodeAt(i));
  for (let i = first, matched = 0; i < text.length; i++) {
    matched = extend(matched, text.charCodeAt(i));
    if (matched === sought.length) return i + 1 - matched;
  }
  return -1;
}
