import { z } from "zod";

const label = z.string().min(1).max(200);
const prose = z.string().min(1).max(2000);
const value = z.preprocess((given) => typeof given === "number" ? String(given) : given, z.string().max(500));
const href = z.string().max(2000).refine(
  (text) => /^(https?:\/\/|mailto:)/i.test(text) && URL.canParse(text),
  "Expected an http, https or mailto URL",
);

/** The fields of each component, less `children` and `id`, which containers have. */
export const COMPONENTS = {
  Text: z.strictObject({ value: prose, tone: z.enum(["default", "muted"]).default("default") }),
  Heading: z.strictObject({ value: label, level: z.literal([1, 2, 3]).default(2) }),
  Card: z.strictObject({ title: label.optional() }),
  Stack: z.strictObject({
    direction: z.enum(["vertical", "horizontal"]).default("vertical"),
    gap: z.enum(["sm", "md", "lg"]).default("md"),
  }),
  Badge: z.strictObject({
    label,
    status: z.enum(["neutral", "success", "warning", "info", "danger"]).default("neutral"),
  }),
  KeyValue: z.strictObject({ items: z.array(z.strictObject({ label, value })).min(1).max(20) }),
  Table: z.strictObject({ columns: z.array(label).min(1).max(8), rows: z.array(z.array(value)).max(50).default([]) })
    .superRefine(({ columns, rows }, context) => {
      for (const [index, row] of rows.entries()) {
        if (row.length === columns.length) continue;
        const message = `Expected ${columns.length} cells, one for each column, but found ${row.length}`;
        context.addIssue({ code: "custom", path: ["rows", index], message });
      }
    }),
  CodeBlock: z.strictObject({
    code: z.string().min(1).max(20_000),
    language: z.string().regex(/^[\w+#.-]{0,32}$/).optional(),
  }),
  Alert: z.strictObject({
    body: prose,
    title: label.optional(),
    variant: z.enum(["info", "success", "warning", "danger"]).default("info"),
  }),
  Divider: z.strictObject({}),
  Link: z.strictObject({ href, label }),
};

export type ComponentName = keyof typeof COMPONENTS;

/** A checked node, with its defaults filled in. Only a container has `children` and may have an `id`. */
export type PanelNode = {
  [Name in ComponentName]: {
    component: Name;
    props: z.infer<typeof COMPONENTS[Name]>;
    children?: PanelNode[];
    id?: string;
  };
}[ComponentName];
