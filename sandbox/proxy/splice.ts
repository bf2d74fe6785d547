export async function writeAll(to: Deno.Conn, bytes: Uint8Array): Promise<void> {
  while (bytes.length > 0) bytes = bytes.subarray(await to.write(bytes));
}

export function hangUp(...ends: Deno.Conn[]): void {
  for (const end of ends) {
    try {
      end.close();
    } catch { /* It is closed. */ }
  }
}

async function copy(from: Deno.Conn, to: Deno.Conn): Promise<void> {
  const buffer = new Uint8Array(64 * 1024);
  for (let size; (size = await from.read(buffer)) !== null;) await writeAll(to, buffer.subarray(0, size));
  await to.closeWrite();
}

/** Joins two connections until both are done or one fails. Web streams would end both ways at the first end. */
export async function splice(a: Deno.Conn, b: Deno.Conn): Promise<void> {
  await Promise.all([copy(a, b), copy(b, a)]).catch(() => {});
  hangUp(a, b);
}
