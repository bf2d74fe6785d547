import { isAbsolute, relative } from "node:path";
import { ToolError } from "../result.ts";
import { checkPattern, type SearchRoot, type Walk } from "./ripgrep.ts";

/** A last segment that ripgrep and picomatch read alike. */
const SIMPLE_NAME = /^[\w.*?-]*(?:\{[\w.-]+(?:,[\w.-]+)+\}[\w.*?-]*)?$/;
const PLAIN_FOLDERS = /^(?:\w[\w.-]{0,40}\/){1,4}/;

/** Flags that make ripgrep skip other file names. Its `--glob` would override .gitignore; a file type does not. */
export function onlyNames(names: string[]): string[] {
  return [...names.map((name) => `--type-add=wanted:${name}`), "--type=wanted"];
}

/**
 * Flags that keep ripgrep inside the plain folders that start a pattern, by excluding each way in which a name can
 * differ from them. Starting the walk there, or a glob that includes them, would override .gitignore.
 */
function onlyFolder(pattern: string, { path }: SearchRoot): string[] {
  const base = path === "." ? "" : `${path}/`;
  const folders = PLAIN_FOLDERS.exec(base + pattern)?.[0] ?? "";
  return [...folders]
    .map((char, at) => `--glob=!/${folders.slice(0, at)}${char === "/" ? "?" : `[!${char}]`}*`)
    .slice(base.length);
}

/**
 * Narrows a walk to the files that match a glob, which is relative to the root. With `anyDepth`, a glob without a
 * slash tests file names alone.
 */
export async function globFilter(glob: string, root: SearchRoot, { anyDepth = false } = {}): Promise<Walk> {
  checkPattern(glob);
  const negated = /^!(?!\()/.test(glob);
  const written = glob.slice(negated ? 1 : 0);
  let pattern = (isAbsolute(written) ? relative(root.real, written) : written).replace(/^(\.\/)+/, "");
  if (!pattern || pattern.split("/").includes("..")) {
    throw new ToolError("bad_pattern", `the glob "${glob}" names nothing under ${root.path}. Use one like **/*.py.`);
  }
  if (pattern.endsWith("/")) pattern += "**";
  if (anyDepth && !written.includes("/")) pattern = `**/${pattern}`;

  const { default: picomatch } = await import("picomatch");
  // Folders such as "(auth)" are common, and picomatch would read their parentheses as a group.
  const escaped = pattern.replace(/(?<![@!?*+\\])\(([^()|]*)\)/g, "\\($1\\)");
  const matcher: RegExp = picomatch.makeRe(escaped, { dot: true, nonegate: true, flags: "s", windows: false });
  const accepts = (path: string): boolean => (path === pattern || matcher.test(path)) !== negated;
  if (negated || /[{(][^})]*\//.test(pattern)) return { root, args: [], accepts };

  const segments = pattern.split("/");
  const name = segments.at(-1)!;
  const byName = SIMPLE_NAME.test(name) && !/^\*$|\*\*|\.\.|\?/.test(name) ? onlyNames([name]) : [];
  const byDepth = pattern.includes("**") ? [] : [`--max-depth=${segments.length}`];
  return { root, args: [...byName, ...byDepth, ...onlyFolder(pattern, root)], accepts };
}
