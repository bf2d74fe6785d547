import type { SettingsLayer } from "../session/events.ts";
import { type Layer, mapStrings, valueAt } from "./layers.ts";
import { readSettings } from "./parse.ts";

export const FROM_ENV = "$ENV:";
const FROM_FILE = "$SECRET_IN:";
const SECRET_NAME = /key$|secret|token$|password|credential|authorization/i;
const PRIVATE_PART_OF_URL = /(?<=^\w+:\/\/)[^/\s]*@|(?<=^\w+:\/\/[^?\s]*)\?.*/g;

export function isSecret(text: string, path: string[]): boolean {
  return path[0] !== "permissions" && SECRET_NAME.test(path.at(-1)!) && text !== "local";
}

/** What may be stored of a value. */
function publicPart(text: string, path: string[]): string | undefined {
  return isSecret(text, path) ? undefined : path[0] === "server" ? text.replace(PRIVATE_PART_OF_URL, "") : text;
}

/** A layer as the trace may hold it: a secret is replaced by the file that it is in, or left out. */
export function withoutSecrets({ values, file }: Layer): SettingsLayer {
  return mapStrings(values, (text, path) => {
    if (text.startsWith(FROM_ENV) || text.startsWith(FROM_FILE)) return text;
    const open = publicPart(text, path);
    return open === text || !file ? open : FROM_FILE + JSON.stringify({ file, open });
  });
}

function referenceIn(text: unknown): { file: string; open?: string } | undefined {
  return typeof text === "string" && text.startsWith(FROM_FILE) ? JSON.parse(text.slice(FROM_FILE.length)) : undefined;
}

/** Reads a stored layer's secrets again from their files. */
export function withSecrets(stored: SettingsLayer): SettingsLayer {
  const address = ["server", "base_url"],
    written = valueAt(stored, address),
    was = referenceIn(written)?.open ?? written;
  return mapStrings(stored, (text, path) => {
    const reference = referenceIn(text);
    if (!reference) return text;
    const now = readSettings(reference.file), is = valueAt(now, address);
    // The file may have been set up for another service since. The session takes neither its address nor its key.
    const moved = path[0] === "server" && typeof is === "string" && publicPart(is, address) !== was;
    return (moved ? undefined : valueAt(now, path)) ?? reference.open;
  });
}
