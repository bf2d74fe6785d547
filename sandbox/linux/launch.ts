import type { Program } from "../policy.ts";
import { roleProgram } from "../roles.ts";
import { ORDER, type Restrictions } from "./launcher.ts";

export const LAUNCHER = import.meta.resolve("./launcher.ts");

/** Runs a program, named by its absolute path, behind the launcher. */
export function launched({ argv, env }: Program, restrictions: Restrictions): Program {
  const launcher = roleProgram(LAUNCHER, { bare: true });
  const order = JSON.stringify({ ...restrictions, env });
  return { argv: [...launcher.argv, ...argv], env: { ...launcher.env, [ORDER]: order } };
}
