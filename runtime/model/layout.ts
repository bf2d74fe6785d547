import type { Fields } from "./body.ts";
import type { AssistantMessage, ToolCall } from "./types.ts";

/**
 * The order of a reply's parts, which services check against their signatures. Reasoning is kept whole. Text and calls
 * are only places, with any fields that must go back, because the message holds them in their repaired form.
 */
export type Layout = ({ reasoning: unknown } | { place: "text" | "call"; fields?: Fields })[];

interface Encoders {
  text(text: string, fields?: Fields): unknown;
  call(call: ToolCall, fields?: Fields): unknown;
}

/** A message's parts in their first order. What the layout has no place for comes last. */
export function arrange(message: AssistantMessage, layout: Layout | undefined, encode: Encoders): unknown[] {
  // Services refuse a message that is blank, or that holds only reasoning.
  const blank = message.calls.length > 0 ? [] : ["(no reply)"];
  const texts = message.text.trim() ? [message.text] : blank;
  const calls = [...message.calls];
  const placed = (layout ?? []).flatMap((part) => {
    if ("reasoning" in part) return [part.reasoning];
    if (part.place === "text") return texts.splice(0, 1).map((text) => encode.text(text, part.fields));
    return calls.splice(0, 1).map((call) => encode.call(call, part.fields));
  });
  return [...placed, ...texts.map((text) => encode.text(text)), ...calls.map((call) => encode.call(call))];
}
