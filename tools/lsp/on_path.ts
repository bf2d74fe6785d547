import { findProgram } from "../../sandbox/paths.ts";

/** Rustup puts a link to itself on the path for each of its components, whether or not a toolchain has that one. */
export function isOnPath(program: string, { PATH = "", HOME, RUSTUP_HOME }: Record<string, string>): boolean {
  const toolchains = `${RUSTUP_HOME || `${HOME}/.rustup`}/toolchains`;
  return PATH.split(":").some((folder) => {
    const found = findProgram(program, folder), rustup = found && findProgram("rustup", folder);
    if (!rustup || Deno.statSync(found).ino !== Deno.statSync(rustup).ino) return found !== undefined;
    try {
      return Deno.readDirSync(toolchains).some(({ name }) => findProgram(program, `${toolchains}/${name}/bin`));
    } catch {
      return false;
    }
  });
}
