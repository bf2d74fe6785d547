import { addressOf, cString } from "../../sandbox/linux/libc.ts";
import { findProgram } from "../../sandbox/paths.ts";
import type { Program } from "../../sandbox/policy.ts";

const ROWS = 24, COLUMNS = 80, SIGPIPE = 13;

/** glibc has had these in libc since 2.34, and libutil leads there. */
const LIBRARY = Deno.build.os === "darwin" ? "libSystem.B.dylib" : "libutil.so.1";

async function becomeProgram({ argv, env }: Program): Promise<never> {
  const { symbols: libc } = Deno.dlopen(LIBRARY, {
    openpty: { parameters: ["buffer", "buffer", "pointer", "pointer", "buffer"], result: "i32" },
    login_tty: { parameters: ["i32"], result: "i32" },
    close: { parameters: ["i32"], result: "i32" },
    signal: { parameters: ["i32", "pointer"], result: "pointer" },
    execve: { parameters: ["buffer", "buffer", "buffer"], result: "i32" },
  });
  const path = findProgram(argv[0], env.PATH ?? "/usr/bin:/bin");
  if (!path) throw new Error(`${argv[0]} is not on PATH.`);
  const master = new Int32Array(1), slave = new Int32Array(1);
  if (libc.openpty(master, slave, null, null, Uint16Array.of(ROWS, COLUMNS, 0, 0)) !== 0) {
    throw new Error(
      "this sandbox gives no pseudo-terminal. Use bash instead. The operator can use the bwrap backend, or add " +
        "/dev/ptmx and /dev/pts to sandbox.writable_paths, which also opens their own terminals to commands.",
    );
  }

  // Two `cat`s carry the bytes, from a session of their own, where Ctrl-C does not reach them. One ends when the
  // terminal is closed and the other with our input, so no Deno process has to stay.
  const relay = `exec ${slave[0]}>&-; cat <&${master[0]} & cat <&0 >&${master[0]} &`;
  const streams = { stdin: "inherit", stdout: "inherit", stderr: "null" } as const;
  await new Deno.Command("bash", { args: ["-c", relay], env, clearEnv: true, detached: true, ...streams })
    .spawn().status;
  libc.close(master[0]);
  if (libc.login_tty(slave[0]) !== 0) throw new Error("it could not be made the controlling terminal.");

  // Deno ignores SIGPIPE, and that would outlast execve.
  libc.signal(SIGPIPE, null);
  const strings = [argv, Object.entries(env).map((pair) => pair.join("="))].map((list) => list.map(cString));
  const [args, variables] = strings.map((list) => BigUint64Array.of(...list.map(addressOf), 0n));
  libc.execve(cString(path), args, variables);
  throw new Error(`${path} did not start, with ${strings[1].length} variables in its environment.`);
}

/**
 * Becomes the program in `args`, on a new 80×24 terminal whose other end is this process's input and output. The
 * program's environment comes in a variable, because other users can read arguments. Standard error closes unused
 * once the terminal is ready, and otherwise says why it is not.
 */
export async function main(args: string[]): Promise<void> {
  try {
    await becomeProgram({ argv: args, env: JSON.parse(Deno.env.get("YUJ_TERMINAL_ENV")!) });
  } catch (error) {
    console.error((error as Error).message);
    Deno.exit(1);
  }
}
