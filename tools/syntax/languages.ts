import type { ToolSettings } from "../settings.ts";

export const LANGUAGES = ["python", "javascript", "typescript", "tsx", "go", "rust", "java"] as const;

export type LanguageName = typeof LANGUAGES[number];

const EXTENSIONS: Record<LanguageName, string[]> = {
  python: ["py", "pyi"],
  javascript: ["js", "jsx", "mjs", "cjs"],
  typescript: ["ts", "mts", "cts"],
  tsx: ["tsx"],
  go: ["go"],
  rust: ["rs"],
  java: ["java"],
};

export function languageOf(path: string): LanguageName | undefined {
  const extension = /\.(\w+)$/.exec(path)?.[1] ?? "";
  return LANGUAGES.find((language) => EXTENSIONS[language].includes(extension));
}

/** Globs for the names of the files in these languages. */
export function fileNames(languages: readonly LanguageName[]): string[] {
  return languages.flatMap((language) => EXTENSIONS[language].map((extension) => `*.${extension}`));
}

/** Seconds for the whole call: a little more than for its parsing, which then stops by itself and spares the host. */
export function syntaxDeadline({ tools }: ToolSettings): number {
  return tools.grep_timeout + 2;
}
