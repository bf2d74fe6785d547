/** The first argument of a compiled executable that is starting in another role. */
export const ROLE_FLAG = "--role";

export interface Role {
  main(args: string[]): unknown;
}

// `roleProgram` gives the role's path in the package.
if (import.meta.main) await (await import(`../${Deno.args[0]}`) as Role).main(Deno.args.slice(1));
