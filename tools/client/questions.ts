import { z } from "zod";
import type { Answer, Question } from "./events.ts";

/** The most characters in the notes on a group of answers. */
export const MAX_NOTES_CHARS = 4000;

const option = z.strictObject({ label: z.string().min(1), description: z.string().optional() });

export const question = z.strictObject({
  header: z.string().min(1).max(48),
  question: z.string().min(1),
  options: z.array(option).max(4).default([]).describe("None, or 2 to 4. The user may always type instead"),
  multi_select: z.boolean().default(false),
})
  .refine(({ options }) => options.length !== 1, { path: ["options"], error: "Give no options, or 2 to 4" })
  .refine(({ options, multi_select }) => !multi_select || options.length > 0, {
    path: ["multi_select"],
    error: "multi_select needs options",
  });

/** Why the answers do not fit the questions, if they do not. */
export function misfit(questions: Question[], answers: Answer[]): string | undefined {
  if (answers.length !== questions.length) {
    return `Expected ${questions.length} answers, one for each question, but found ${answers.length}.`;
  }
  for (const [index, asked] of questions.entries()) {
    const fault = faultIn(answers[index], asked);
    if (fault) return `The answer to "${asked.header}" ${fault}.`;
  }
}

function faultIn({ selected_indexes: chosen, text }: Answer, { options, multi_select }: Question): string | undefined {
  if ((chosen === undefined) === (text === undefined)) return "needs either selected_indexes or text, and not both";
  if (!chosen) return text?.trim() ? undefined : "is blank";
  if (options.length === 0) return "needs text, because the question has no options";
  if (chosen.some((index) => !options[index])) return `needs indexes from 0 to ${options.length - 1}`;
  if (new Set(chosen).size < chosen.length) return "repeats an index";
  if (chosen.length === 0) return "selects nothing";
  if (chosen.length > 1 && !multi_select) return "needs exactly one index";
}

/** The answers as the model reads them. */
export function answerText(questions: Question[], answers: Answer[], notes: string | null): string {
  const lines = questions.map(({ header, options }, index) => {
    const { text, selected_indexes: chosen = [] } = answers[index];
    return `${header}: ${text ?? chosen.map((choice) => options[choice].label).join(", ")}`;
  });
  return [...lines, ...notes ? [`Notes: ${notes}`] : []].join("\n");
}
