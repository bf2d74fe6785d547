import { addressOf, type Libc, PR, SYS } from "./libc.ts";

export const AF = { UNIX: 1, INET: 2, INET6: 10, NETLINK: 16 } as const;

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

const LOAD = 0x20, AND = 0x54, JUMP_EQUAL = 0x15, JUMP_AT_LEAST = 0x35, RETURN = 0x06;
const ALLOW = 0x7fff0000, ERRNO = 0x00050000, KILL_PROCESS = 0x80000000;
const EACCES = 13, ENOSYS = 38, SOCK_DGRAM = 2, SOCK_RAW = 3, MODE_FILTER = 2;
const OFFSET = { number: 0, arch: 4, first: 16, second: 24 };
const ARCH = Deno.build.arch === "aarch64" ? 0xc00000b7 : 0xc000003e;
const X32_BIT = 0x40000000;

const load = (offset: number): Instruction => [LOAD, 0, 0, offset];
const give = (verdict: number): Instruction => [RETURN, 0, 0, verdict];
/** Runs `body`, which always returns, if the loaded word equals `value`. */
const when = (value: number, ...body: Instruction[]): Instruction[] => [[JUMP_EQUAL, 0, body.length, value], ...body];

function program(families: number[]): Instruction[] {
  const refuse = give(ERRNO | EACCES);
  // One end of a datagram pair can be pointed at any socket file, so it counts as a Unix socket.
  const datagrams = families.includes(AF.UNIX) ? [] : [SOCK_DGRAM, SOCK_RAW].flatMap((type) => when(type, refuse));
  // io_uring opens sockets without `socket`, and the kernel's keyrings hold the operator's secrets.
  const absent = [SYS.io_uring_setup, SYS.add_key, SYS.request_key, SYS.keyctl];
  return [
    load(OFFSET.arch),
    [JUMP_EQUAL, 1, 0, ARCH],
    give(KILL_PROCESS),
    load(OFFSET.number),
    [JUMP_AT_LEAST, 0, 1, X32_BIT],
    give(ERRNO | ENOSYS),
    ...absent.flatMap((number) => when(number, give(ERRNO | ENOSYS))),
    ...when(SYS.socket, load(OFFSET.first), ...families.flatMap((family) => when(family, give(ALLOW))), refuse),
    ...when(SYS.socketpair, load(OFFSET.second), [AND, 0, 0, 0xf], ...datagrams, give(ALLOW)),
    give(ALLOW),
  ];
}

/** Lets the calling thread, and what it executes, open sockets of the given address families only. */
export function restrictSockets(libc: Libc, families: number[]): void {
  const filter = BigUint64Array.from(
    program(families),
    ([code, ifTrue, ifFalse, operand]) => BigInt(code + ifTrue * 2 ** 16 + ifFalse * 2 ** 24) | BigInt(operand) << 32n,
  );
  const header = BigUint64Array.of(BigInt(filter.length), addressOf(filter));
  libc.must("installing the seccomp filter", SYS.prctl, PR.SET_SECCOMP, MODE_FILTER, header);
}
