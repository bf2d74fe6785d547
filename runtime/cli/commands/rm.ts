import { removeSession } from "../../session/store.ts";
import type { Invocation } from "../invocation.ts";
import { placeOf } from "../options.ts";

export default function rm(invocation: Invocation): number {
  const id = removeSession(invocation.operands[0], placeOf(invocation));
  invocation.err.print(`Deleted session ${id}.`);
  return 0;
}
