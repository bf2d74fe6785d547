import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import data from "../../profiles/toolchains.json" with { type: "json" };
import { realPath } from "../../sandbox/paths.ts";

/** A `bin` or `shims` folder is of little use without its neighbours. Only these are taken: others hold tokens. */
function withNeighbours(folder: string): string[] {
  const names = { bin: data.beside_bin, shims: data.beside_shims }[basename(folder)] ?? [];
  return [folder, ...names.map((name) => join(dirname(folder), name))];
}

/** The operator's installed programs, and the variables that find them when `HOME` is somewhere else. */
export function toolchains(
  env: Record<string, string>,
  home: string,
): { paths: string[]; env: Record<string, string> } {
  const paths = (env.PATH ?? "").split(":").filter(isAbsolute).flatMap((folder) => withNeighbours(resolve(folder)));
  const variables: Record<string, string> = {};
  for (const { variable, usual } of data.toolchains) {
    const path = (variable && env[variable]) || (usual && join(home, usual));
    if (!path || !isAbsolute(path) || !realPath(path)) continue;
    paths.push(resolve(path));
    if (variable) variables[variable] = path;
  }
  if (paths.includes(join(home, ".local/bin"))) variables.PYTHONUSERBASE = join(home, ".local");
  return { paths, env: variables };
}
