import type { Settings } from "../config/schema.ts";
import { discover, type ListedModel } from "./discover.ts";
import { openEndpoint } from "./endpoint.ts";
import { ModelError } from "./error.ts";

/** The configured server's models, in its own order. It throws a `ModelError` when the server gives no list. */
export async function listModels(
  settings: Pick<Settings, "server">,
  env: Record<string, string>,
  signal: AbortSignal = new AbortController().signal,
): Promise<ListedModel[]> {
  const { models } = await discover(openEndpoint(settings.server, env), "", signal);
  if (models instanceof ModelError) throw models;
  return models;
}
