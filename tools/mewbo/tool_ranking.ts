/** The tools that `tool_search` returns for keywords. */
export const MAX_RESULTS = 25;

interface Described {
  name: string;
  description: string;
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function scorer({ name, description }: Described): (word: string) => number {
  const parts = wordsOf(name);
  const described = new Set(wordsOf(description));
  return (word) => {
    const inName = parts.includes(word) ? 10 : parts.some((part) => part.includes(word)) ? 5 : 0;
    return inName + (described.has(word) ? 2 : 0);
  };
}

/** The tools that `select:a,b` or an exact name asks for. Undefined if the query is neither. */
export function namedTools<Tool extends Described>(tools: Tool[], query: string): Tool[] | undefined {
  const asked = query.trim().toLowerCase();
  const named = (name: string): Tool[] => tools.filter((tool) => tool.name.toLowerCase() === name.trim());
  if (asked.startsWith("select:")) return [...new Set(asked.slice("select:".length).split(",").flatMap(named))];
  return named(asked).length > 0 ? named(asked) : undefined;
}

/** The best matches for keywords, of which each `+word` must match. */
export function rankTools<Tool extends Described>(tools: Tool[], asked: string, limit: number): Tool[] {
  const words = [...new Set(wordsOf(asked))];
  const required = asked.split(/\s+/).filter((term) => term.startsWith("+")).flatMap(wordsOf);
  const scored = tools.map((tool) => {
    const scoreOf = scorer(tool);
    return { tool, score: required.every(scoreOf) ? words.reduce((sum, word) => sum + scoreOf(word), 0) : 0 };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)
    .slice(0, Math.min(Math.max(limit, 1), MAX_RESULTS)).map(({ tool }) => tool);
}
