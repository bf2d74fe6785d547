import type { Session } from "../../session/api.ts";
import { columns } from "../format.ts";
import { statusLines } from "../status_lines.ts";
import type { Style } from "../style.ts";

export interface SlashContext {
  session: Session;
  style: Style;
  leave(): void;
}

export interface SlashCommand {
  help: string;
  /** Whether it must wait until no run is going on. */
  idle?: boolean;
  /** Gives printable lines. */
  run(context: SlashContext): string[] | Promise<string[]>;
}

const KEYS = [
  ["Enter", "Send. While the model works, it gets the message before its next step"],
  ["Ctrl-J", "Start a new line"],
  ["Up, Down", "Bring back an earlier message"],
  ["Ctrl-C", "Pause the run; otherwise clear the line, or leave"],
  ["Ctrl-D", "Leave"],
];

export const SLASH_COMMANDS: Record<string, SlashCommand> = {
  "/help": {
    help: "List the commands and keys",
    run: () => columns([...slashRows("/"), ...KEYS], "  ").split("\n"),
  },
  "/status": {
    help: "Show the session's id, model, sandbox and token use",
    run: ({ session, style }) => statusLines(session.summary(), style).map((line) => `  ${line}`),
  },
  "/exit": {
    help: "Leave; the session can be resumed",
    run({ leave }) {
      leave();
      return [];
    },
  },
};

/** The name and help of each command that begins with `text`. */
export function slashRows(text: string): string[][] {
  if (!text.startsWith("/")) return [];
  return Object.entries(SLASH_COMMANDS).filter(([name]) => name.startsWith(text)).map((
    [name, { help }],
  ) => [name, help]);
}
