import { readSession, removeSession } from "../../session/store.ts";
import type { Invocation } from "../invocation.ts";
import { placeOf } from "../options.ts";

export default function rm(invocation: Invocation): number {
  const place = placeOf(invocation);
  const { id } = readSession(invocation.operands[0], place).summary;
  removeSession(id, place);
  invocation.err.print(`Deleted session ${id}.`);
  return 0;
}
