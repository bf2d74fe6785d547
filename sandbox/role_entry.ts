/** Runs the role that `roleProgram` named. */
export async function runRole([module, ...args]: string[]): Promise<void> {
  const role: { main(args: string[]): void | Promise<void> } = await import(module);
  await role.main(args);
}

if (import.meta.main) await runRole(Deno.args);
