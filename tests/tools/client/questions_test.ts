import assert from "node:assert/strict";
import { askUserQuestion } from "../../../tools/client/ask_user_question.ts";
import { answerText, misfit, question } from "../../../tools/client/questions.ts";
import { Replies } from "../../../tools/client/replies.ts";

const options = (count) => ["a", "b", "c", "d", "e"].slice(0, count).map((label) => ({ label }));
const asked = (more) => ({ header: "H", question: "Which?", ...more });

Deno.test("questions are taken within their limits and refused outside them", () => {
  const { input } = askUserQuestion(new Replies());
  for (
    const [fits, given] of [
      [true, { questions: Array(4).fill(asked()), timeout_seconds: 86_400, notes_placeholder: "x".repeat(120) }],
      [true, { questions: [asked({ header: "x".repeat(48), options: options(4), multi_select: true })] }],
      [true, { questions: [asked({ options: options(2) })], timeout_seconds: 1 }],
      [false, { questions: [] }],
      [false, { questions: Array(5).fill(asked()) }],
      [false, { questions: [asked({ header: "x".repeat(49) })] }],
      [false, { questions: [asked({ options: options(1) })] }],
      [false, { questions: [asked({ options: options(5) })] }],
      [false, { questions: [asked({ multi_select: true })] }],
      [false, { questions: [asked()], timeout_seconds: 0 }],
      [false, { questions: [asked()], timeout_seconds: 86_401 }],
      [false, { questions: [asked()], notes_placeholder: "x".repeat(121) }],
    ]
  ) assert.equal(input.safeParse(given).success, fits, JSON.stringify(given));
});

Deno.test("an answer is text or distinct choices, and one choice unless several are allowed", () => {
  const [free, single, multi] = [{}, { options: options(3) }, { options: options(3), multi_select: true }]
    .map((more) => question.parse(asked(more)));
  for (
    const [about, answer, fault] of [
      [single, { selected_indexes: [2] }],
      [single, { text: "other" }],
      [multi, { selected_indexes: [2, 0] }],
      [single, { selected_indexes: [0, 1] }, /exactly one/],
      [single, { selected_indexes: [3] }, /from 0 to 2/],
      [single, { selected_indexes: [-1] }, /from 0 to 2/],
      [single, { selected_indexes: [0], text: "too" }, /not both/],
      [single, {}, /either/],
      [multi, { selected_indexes: [1, 1] }, /repeats/],
      [multi, { selected_indexes: [] }, /selects nothing/],
      [free, { selected_indexes: [0] }, /no options/],
      [free, { text: " " }, /blank/],
    ]
  ) assert.match(misfit([about], [answer]) ?? "fits", fault ?? /^fits$/);
  assert.match(misfit([free, single], [{ text: "a" }]), /Expected 2 answers/);
  assert.equal(
    answerText([multi, free], [{ selected_indexes: [0, 2] }, { text: "é" }], "soon"),
    "H: a, c\nH: é\nNotes: soon",
  );
});
