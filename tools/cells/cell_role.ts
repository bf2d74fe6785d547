import { MAX_CELL_MEMORY } from "./protocol.ts";
import { typescriptCell } from "./typescript_cell.ts";

const PERMISSIONS = ["read", "write", "net", "env", "run", "ffi", "sys", "import"] as const;
const POLL_MS = 10;

/** The status of a process that was killed, as for running out of memory. */
const OUT_OF_MEMORY = 137;

/** A heap limit would miss ArrayBuffers, and Deno does not start under a limit on its address space. */
async function watchMemory(limit: number): Promise<never> {
  while (Deno.memoryUsage().rss <= limit) {
    // The first `setTimeout` loads Node's timers, which costs half as much as starting Deno.
    const tick = AbortSignal.timeout(POLL_MS);
    await new Promise((resolve) => tick.onabort = resolve);
  }
  console.log(`\nThe cell went over its memory limit of ${limit >> 20} MiB.`);
  Deno.exit(OUT_OF_MEMORY);
}

/** Runs one TypeScript cell in a Worker, and watches its memory from this thread, which the cell cannot block. */
export function main(): void {
  // A Worker's imports are checked against its parent's permissions, so the parent must have none either.
  for (const name of PERMISSIONS) Deno.permissions.revokeSync({ name });
  const body = new Blob([`(${typescriptCell})((url) => import(url))`], { type: "text/javascript" });
  const options = { type: "module", deno: { permissions: "none" } } as WorkerOptions;
  const worker = new Worker(URL.createObjectURL(body), options);
  watchMemory(MAX_CELL_MEMORY);
  worker.onmessage = ({ data }) => Deno.exit(Number.isInteger(data) ? data : 1);
}
