export interface ConfigLine {
  /** The header that the line is under. */
  section: string;
  text: string;
}

const HEADER = /^\[[\w.-]+( "[^"\\]*")?\]$/;

/** What `git init`, setting an identity and tracking a branch write. None of it names a program or a path. */
const HARMLESS: [section: RegExp, text: RegExp][] = [
  [/^\[core\]$/, /^(repositoryformatversion|filemode|logallrefupdates|ignorecase|precomposeunicode|symlinks) = \w+$/],
  [/^\[core\]$/, /^bare = false$/],
  [/^\[user\]$/, /^(name|email) = [^\\]*$/],
  [/^\[branch "/, /^(remote = [\w.-]+|(merge|vscode-merge-base) = [\w./-]+)$/],
];

export function configLines(config: string): ConfigLine[] {
  let section = "";
  return config.split("\n").map((line) => line.replace(/^[ \t]+|\r$/g, "")).flatMap((text) => {
    if (HEADER.test(text)) section = text;
    // Git also takes a setting on a header's line. What follows such a line is under no header known here.
    else if (text.startsWith("[")) return [{ section: section = text + "?", text }];
    else if (text) return [{ section, text }];
    return [];
  });
}

const isHarmless = ({ section, text }: ConfigLine): boolean =>
  HEADER.test(section) && HARMLESS.some(([header, line]) => header.test(section) && line.test(text));

/** Equal for two git configurations that differ only in harmless settings, and empty for one that has no others. */
export function riskyPart(config: string): string {
  // After a continued line, a header is no header.
  if (/\\\r?\n/.test(config)) return config;
  return configLines(config).filter((line) => !isHarmless(line)).map(({ section, text }) => `${section}\n${text}`)
    .join("\n");
}

export function harmlessPart(config: string): string {
  return configLines(config).filter(isHarmless).map(({ section, text }) => `${section}\n\t${text}\n`).join("");
}
