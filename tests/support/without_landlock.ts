// Runs a program on what it sees as a kernel without Landlock: a seccomp filter answers ENOSYS, as an old one does.
import { addressOf, cString, openLibc, PR, SYS } from "../../sandbox/linux/libc.ts";

const instruction = (code, ifTrue, ifFalse, operand) =>
  BigInt(code + ifTrue * 2 ** 16 + ifFalse * 2 ** 24) | BigInt(operand) << 32n;
const filter = BigUint64Array.of(
  instruction(0x20, 0, 0, 0),
  instruction(0x15, 0, 1, SYS.landlock_create_ruleset),
  instruction(0x06, 0, 0, 0x50000 | 38),
  instruction(0x06, 0, 0, 0x7fff0000),
);
const strings = [Deno.args, Object.entries(Deno.env.toObject()).map((pair) => pair.join("="))]
  .map((list) => list.map(cString));
const libc = openLibc();
libc.must("giving up new privileges", SYS.prctl, PR.SET_NO_NEW_PRIVS, 1);
libc.must("filtering", SYS.prctl, PR.SET_SECCOMP, 2, BigUint64Array.of(BigInt(filter.length), addressOf(filter)));
const [args, variables] = strings.map((list) => BigUint64Array.of(...list.map(addressOf), 0n));
libc.must("starting", SYS.execve, strings[0][0], args, variables);
