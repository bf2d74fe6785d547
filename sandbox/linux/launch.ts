import { kept } from "../keeper.ts";
import type { Program } from "../policy.ts";
import { roleProgram } from "../roles.ts";
import type { Restrictions } from "./launcher.ts";

export const LAUNCHER = import.meta.resolve("./launcher.ts");

/** Runs `program` under a keeper, behind the launcher. */
export function launched(program: Program, restrictions: Restrictions): Program {
  const launcher = roleProgram(LAUNCHER, { bare: true });
  const { argv, env } = kept(program);
  return { argv: [...launcher.argv, JSON.stringify({ ...restrictions, env }), ...argv], env: launcher.env };
}
