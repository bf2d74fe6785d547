import { dirname } from "node:path";
import { isInside, realPath } from "../../sandbox/paths.ts";
import { messageOf } from "../errors.ts";
import { readServers } from "./config_file.ts";
import type { Entry } from "./definition.ts";
import { prefixOf } from "./names.ts";

export interface Source {
  name: string;
  entry: Entry;
  /** The folder of the file that gave its command, where a relative path starts. */
  folder: string;
  trusted: boolean;
}

export interface ConfigFiles {
  /** The operator's own files, in order. */
  own: string[];
  /** The workspace's `.mcp.json`, if it has one. */
  workspace?: string;
  trustWorkspace: boolean;
}

function merged(earlier: Entry, later: Entry): Entry {
  const isTable = (value: unknown): value is Entry => typeof value === "object" && !!value && !Array.isArray(value);
  const both = Object.entries(later).map(([key, value]) => {
    const before = earlier[key];
    return [key, isTable(before) && isTable(value) ? { ...before, ...value } : value];
  });
  return { ...earlier, ...Object.fromEntries(both) };
}

function workspaceServers(path: string, warn: (text: string) => void): [string, Entry][] {
  try {
    if (isInside(realPath(path) ?? "", dirname(path))) return readServers(path);
    warn(`Skipped ${path}: it is a link that leads out of the workspace.`);
  } catch (error) {
    warn(messageOf(error));
  }
  return [];
}

/**
 * The servers of all files, the operator's first. A fault in one of the operator's files is thrown. The workspace's
 * file can only cause warnings.
 */
export function gather({ own, workspace, trustWorkspace }: ConfigFiles, warn: (text: string) => void): Source[] {
  const sources = new Map<string, Source>();
  const add = (path: string, [name, entry]: [string, Entry], trusted: boolean): void => {
    const earlier = sources.get(name);
    const folder = earlier && !entry.command ? earlier.folder : dirname(path);
    sources.set(name, { name, entry: merged(earlier?.entry ?? {}, entry), folder, trusted });
  };
  for (const path of own) for (const server of readServers(path)) add(path, server, true);

  const reserved = [...sources.keys()].map(prefixOf);
  for (const [name, entry] of workspace ? workspaceServers(workspace, warn) : []) {
    const prefix = prefixOf(name);
    // Permission rules go by tool name, so a name that could pass for one of the operator's is refused too.
    const clashes = reserved.some((other) => other.startsWith(prefix) || prefix.startsWith(other));
    const isStdio = (entry.transport ?? (entry.command ? "stdio" : "http")) === "stdio";
    if (trustWorkspace || (!clashes && isStdio)) add(workspace!, [name, entry], trustWorkspace);
    else {
      const why = clashes
        ? "its name belongs to a server of yours"
        : "a repository may not choose what yuj connects to";
      warn(`Skipped the MCP server ${JSON.stringify(name)} in .mcp.json: ${why}. --trust-workspace allows it.`);
    }
  }
  return [...sources.values()].filter(({ entry }) => entry.disabled !== true && entry.enabled !== false);
}
