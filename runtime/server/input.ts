import type { Context } from "hono";
import type { z } from "zod";
import { messageOf } from "../errors.ts";
import { MAX_BODY_DEPTH } from "./limits.ts";
import { Refusal } from "./refusal.ts";

const LISTED_FAULTS = 10;

export function checked<T>(schema: z.ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const faults = error.issues.slice(0, LISTED_FAULTS).map(({ path, message }) =>
    `${path.join(".") || "body"}: ${message}`
  );
  throw new Refusal(400, "malformed", faults.join("; "));
}

/** An empty body counts as `{}`. */
export async function bodyOf<T>({ req }: Context, schema: z.ZodType<T>): Promise<T> {
  const text = await req.text();
  let body: unknown;
  try {
    body = JSON.parse(text || "{}");
  } catch (error) {
    throw new Refusal(400, "malformed", `The body is not JSON: ${messageOf(error)}`);
  }
  if (isDeeper(body, MAX_BODY_DEPTH)) {
    throw new Refusal(400, "malformed", `The body has more than ${MAX_BODY_DEPTH} levels.`);
  }
  return checked(schema, body);
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1));
}
