import type { SimpleCommand, Word } from "./types.ts";
import { isAssignment } from "./words.ts";

interface Wrapper {
  /** The short options that take a value. */
  short?: string;
  /** The long ones that do. */
  long?: string[];
  /** Operands before the command, such as a duration. */
  operands?: number;
  /** Options with which it runs nothing. */
  inert?: RegExp;
}

const WRAPPERS = new Map<string, Wrapper>(Object.entries({
  builtin: {},
  busybox: {},
  chroot: { long: ["groups", "userspec"], operands: 1 },
  command: { inert: /^-p?[vV]/ },
  coproc: {},
  doas: { short: "uCa" },
  env: { short: "uCa", long: ["unset", "chdir", "argv0"] },
  exec: { short: "a" },
  flock: { short: "wE", long: ["wait", "timeout", "conflict-exit-code"], operands: 1 },
  ionice: { short: "cn", long: ["class", "classdata"] },
  nice: { short: "n", long: ["adjustment"] },
  nohup: {},
  setsid: {},
  stdbuf: { short: "ioe", long: ["input", "output", "error"] },
  sudo: {
    short: "ughpCDRrtTU",
    long: ["user", "group", "host", "prompt", "close-from", "chdir", "chroot", "role", "type", "command-timeout"],
  },
  taskset: { operands: 1 },
  time: { short: "fo", long: ["format", "output"] },
  timeout: { short: "ks", long: ["kill-after", "signal"], operands: 1 },
  watch: { short: "nq", long: ["interval", "equexit"] },
  xargs: {
    short: "adEILnPsJRS",
    long: ["arg-file", "delimiter", "max-args", "max-procs", "max-chars", "process-slot-var"],
  },
}));

const SHELL = /^(?:ba|da|z|k|a)?sh$/;
const SHELL_OPTION_WITH_VALUE = /^[-+][a-zA-Z]*[oO]$|^--(?:rcfile|init-file)$/;
const FIND_ACTION = /^-(?:exec|execdir|ok|okdir)$/;

function takesValue(option: string, { short = "", long = [] }: Wrapper): boolean {
  if (option.startsWith("--")) return option.length > 2 && long.some((name) => name.startsWith(option.slice(2)));
  // In a cluster, the first letter that takes a value takes the rest of the word, if there is any.
  return option.length > 1 && [...option].findIndex((letter) => short.includes(letter)) === option.length - 1;
}

function findActions(words: Word[]): Word[][] {
  const actions: Word[][] = [];
  let current: Word[] | undefined;
  for (const word of words) {
    if (!current) {
      if (FIND_ACTION.test(word.value)) actions.push(current = []);
    } else if (word.value === ";" || (word.value === "+" && current.at(-1)?.value === "{}")) current = undefined;
    else current.push(word);
  }
  return actions;
}

/** The words of each command that this one starts. They may begin with assignments, as after `env`. */
export function wrappedWords({ program, words }: SimpleCommand): Word[][] {
  if (program === "find") return findActions(words);
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return [];
  let at = 1;
  while (words[at]?.value.startsWith("-")) {
    const option = words[at++].value;
    if (wrapper.inert?.test(option)) return [];
    if (option === "--") break;
    if (takesValue(option, wrapper)) at++;
  }
  if (program === "time" && words[at]?.value === "!") at++;
  const rest = words.slice(at + (wrapper.operands ?? 0));
  return rest.every(({ value }) => isAssignment(value)) ? [] : [rest];
}

function joined(words: Word[]): Word[] {
  if (words.length === 0) return [];
  const value = words.map((word) => word.value).join(" ");
  return [{ value, expands: words.some((word) => word.expands), start: words[0].start, end: words.at(-1)!.end }];
}

function shellScripts({ words, redirects, start, end }: SimpleCommand): Word[] {
  let at = 1;
  let inline = false;
  while (/^[-+]/.test(words[at]?.value ?? "")) {
    const option = words[at++].value;
    inline ||= /^-[a-zA-Z]+$/.test(option) && option.includes("c");
    if (SHELL_OPTION_WITH_VALUE.test(option)) at++;
  }
  if (inline) return words.slice(at, at + 1);
  if (at < words.length && !words.some(({ value }) => value === "-s")) return [];
  return redirects.flatMap(({ body }) => body ? [{ value: body, expands: false, start, end }] : []);
}

/** The strings that this command runs as shell text. */
export function scriptsOf(command: SimpleCommand): Word[] {
  const { program, words } = command;
  if (SHELL.test(program)) return shellScripts(command);
  const operands = words.slice(words[1]?.value === "--" ? 2 : 1);
  if (program === "eval") return joined(operands);
  if (program === "trap") return operands.length > 1 && !operands[0].value.startsWith("-") ? [operands[0]] : [];
  if (program === "watch") return joined(wrappedWords(command)[0] ?? []);
  if (program !== "su" && program !== "flock" && program !== "env") return [];
  const flag = program === "env" ? /^(?:-[iv]*S|--split-string=?)/ : /^(?:-l?c$|--command=?)/;
  const options = program === "env" ? words.length - (wrappedWords(command)[0]?.length ?? 0) : words.length;
  const at = words.slice(0, options).findIndex(({ value }) => flag.test(value));
  if (at < 0) return [];
  const rest = [{ ...words[at], value: words[at].value.replace(flag, "") }, ...words.slice(at + 1)];
  return joined(rest.filter(({ value }) => value !== ""));
}
