import type { SettingsLayer } from "../session/events.ts";
import { type Layer, mapStrings, valueAt } from "./layers.ts";
import { readSettings } from "./parse.ts";

export const FROM_ENV = "$ENV:";
const FROM_FILE = "$FILE:";
const SECRET_NAME = /key$|secret|token$|password|credential|authorization/i;
const PRIVATE_PART_OF_URL = /(?<=^\w+:\/\/)[^/\s]*@|(?<=^\w+:\/\/[^?\s]*)\?.*/g;

export function isSecret(text: string, path: string[]): boolean {
  return path[0] !== "permissions" && SECRET_NAME.test(path.at(-1)!) && text !== "local";
}

/** A layer as the trace may hold it: a secret is replaced by the file that it is in, or left out. */
export function withoutSecrets({ values, file }: Layer): SettingsLayer {
  return mapStrings(values, (text, path) => {
    if (text.startsWith(FROM_ENV) || text.startsWith(FROM_FILE)) return text;
    const open = isSecret(text, path) ? undefined : path[0] === "server" ? text.replace(PRIVATE_PART_OF_URL, "") : text;
    return open === text || !file ? open : FROM_FILE + file;
  });
}

/** Reads a stored layer's secrets again from their files. */
export function withSecrets(stored: SettingsLayer): SettingsLayer {
  return mapStrings(stored, (text, path) => {
    if (!text.startsWith(FROM_FILE)) return text;
    const now = readSettings(text.slice(FROM_FILE.length));
    // The file may have been set up for another service since, whose key must not go to this one.
    const address = ["server", "base_url"], [was, is] = [valueAt(stored, address), valueAt(now, address)];
    const moved = path[0] === "server" && is !== undefined && was !== is && was !== text;
    return moved ? undefined : valueAt(now, path);
  });
}
