import assert from "node:assert/strict";
import { editPanel, MAX_PANEL_DEPTH, MAX_PANEL_NODES, measure, withoutIds } from "../../../tools/client/panel.ts";
import { panelText } from "../../../tools/client/panel_text.ts";

const draw = (...root) => editPanel([], { operation: "replace", root });
const text = (value) => ({ component: "Text", value });
const card = (id, ...children) => ({ component: "Card", id, children });
const x = (length) => "x".repeat(length);
const times = (length, value) => Array.from({ length }, () => value);
const nested = (levels) => times(levels - 1).reduce((inner) => card(undefined, inner), text("deep"));

Deno.test("each component gets its defaults and has a plain text", () => {
  const table = { columns: ["a|b", "n"], rows: [["one\r\ntwo", 3]] };
  for (
    const [component, fields, defaults, plain] of [
      ["Text", { value: "hi" }, { tone: "default" }, "hi"],
      ["Heading", { value: "Top" }, { level: 2 }, "### Top"],
      ["Heading", { value: "Top", level: 1 }, {}, "## Top"],
      ["Badge", { label: "new" }, { status: "neutral" }, "[new]"],
      ["KeyValue", { items: [{ label: "a", value: "" }, { label: "b", value: "2" }] }, {}, "a: \nb: 2"],
      ["Table", table, { rows: [["one\r\ntwo", "3"]] }, "| a\\|b | n |\n| --- | --- |\n| one two | 3 |"],
      ["Table", { columns: ["a"] }, { rows: [] }, "| a |\n| --- |"],
      ["CodeBlock", { code: "x++", language: "c++" }, {}, "```c++\nx++\n```"],
      ["CodeBlock", { code: "```\nx" }, {}, "````\n```\nx\n````"],
      ["Alert", { body: "Mind" }, { variant: "info" }, "INFO: Mind"],
      ["Alert", { body: "Mind", title: "Gap", variant: "danger" }, {}, "DANGER: Gap — Mind"],
      ["Divider", {}, {}, "---"],
      ["Link", { href: "mailto:a@example.org", label: "Write" }, {}, "Write (mailto:a@example.org)"],
    ]
  ) {
    const tree = draw({ component, ...fields });
    assert.deepEqual(tree, [{ component, props: { ...fields, ...defaults } }]);
    assert.equal(panelText(tree), plain);
  }
});

Deno.test("a card indents its children, a stack lists them, and clients get neither's id", () => {
  const stack = { component: "Stack", id: "inner", children: [text("a\nb"), text("c")] };
  const tree = draw({ ...card("outer", stack), title: "Title" }, text("after"));
  assert.equal(panelText(tree), "Title\n  a\n  b\n  c\nafter");
  assert.deepEqual(measure(tree), { nodes: 5, depth: 3, containers: ["outer", "inner"] });
  const [outer] = withoutIds(tree);
  assert.deepEqual(Object.keys(outer), ["component", "props", "children"]);
  assert.deepEqual(Object.keys(outer.children[0]), ["component", "props", "children"]);
  assert.deepEqual(outer.children[0].props, { direction: "vertical", gap: "md" });
});

Deno.test("a field is taken at its limit and refused past it", () => {
  const pair = { label: "a", value: "b" };
  for (
    const [limit, make] of [
      [2000, (n) => text(x(n))],
      [200, (n) => ({ component: "Heading", value: x(n) })],
      [3, (n) => ({ component: "Heading", value: "a", level: n })],
      [64, (n) => card(x(n))],
      [20, (n) => ({ component: "KeyValue", items: times(n, pair) })],
      [500, (n) => ({ component: "KeyValue", items: [{ label: "a", value: x(n) }] })],
      [8, (n) => ({ component: "Table", columns: times(n, "a") })],
      [50, (n) => ({ component: "Table", columns: ["a"], rows: times(n, ["b"]) })],
      [20_000, (n) => ({ component: "CodeBlock", code: x(n) })],
      [32, (n) => ({ component: "CodeBlock", code: "a", language: x(n) })],
      [2000, (n) => ({ component: "Link", label: "a", href: "https://example.org/".padEnd(n, "x") })],
      [MAX_PANEL_DEPTH, nested],
      [MAX_PANEL_NODES, (n) => card("all", ...times(n - 1, text("a")))],
      [9, (n) => card("all", ...times(n, { component: "CodeBlock", code: x(20_000) }))],
    ]
  ) {
    draw(make(limit));
    assert.throws(() => draw(make(limit + 1)), { code: "invalid_panel" });
  }
});

Deno.test("one refusal lists every fault by its place", () => {
  const faulty = [
    [{ component: "Chart" }, /root\.0\.component/],
    [{ ...text("a"), style: "color: red" }, /root\.1: .*"style"/],
    [{ ...text("a"), id: "leaf" }, /root\.2: .*"id"/],
    [{ component: "Link", label: "a", href: "javascript:alert(1)" }, /root\.3\.href: Expected an http/],
    [{ component: "Table", columns: ["a", "b"], rows: [["1"]] }, /root\.4\.rows\.0: Expected 2 cells/],
    [card("twice", text(""), card("twice")), /root\.5\.children\.0\.value[^]*"twice" would occur more than once/],
    [{ component: "CodeBlock", code: "a", language: "a b" }, /root\.6\.language/],
    [card("a b"), /root\.7\.id/],
    [null, /root\.8: /],
  ];
  for (const [, fault] of faulty) assert.throws(() => draw(...faulty.map(([node]) => node)), fault);
});

Deno.test("a huge or bottomless tree is refused without being walked", () => {
  assert.throws(() => draw(nested(50_000)), /more than 8 levels/);
  assert.throws(() => editPanel([], { operation: "replace", root: times(500_000, {}) }), ({ message }) => {
    return message.includes("more than 200 nodes") && message.split("\n").length < 210;
  });
});

Deno.test("append and update change their target, and a refused edit changes nothing", () => {
  const panel = draw(card("a", card("b", text("1"))), text("2")), before = structuredClone(panel);
  const edited = (operation, target, ...root) => panelText(editPanel(panel, { operation, target, root }));
  assert.equal(edited("append", undefined, text("3")), "    1\n2\n3");
  assert.equal(edited("append", "b", text("3"), text("4")), "    1\n    3\n    4\n2");
  assert.equal(edited("update", "b", card("b", text("3"))), "    3\n2");
  assert.equal(edited("update", "a", text("3")), "3\n2");
  assert.equal(edited("replace", undefined, text("3")), "3");
  assert.throws(() => edited("replace", "a", text("3")), /takes no target/);
  assert.throws(() => edited("update", undefined, text("3")), /needs the id/);
  assert.throws(() => edited("update", "a", text("3"), text("4")), /exactly one node/);
  assert.throws(() => edited("append", "c", text("3")), /no container "c"\. Its ids are: a, b/);
  assert.throws(() => edited("append", "a", card("b")), /"b" would occur more than once/);
  assert.throws(() => edited("append", "b", nested(7)), /more than 8 levels/);
  assert.throws(() => edited("append", "b", ...times(197, text("3"))), /more than 200 nodes/);
  assert.deepEqual(panel, before);
});
