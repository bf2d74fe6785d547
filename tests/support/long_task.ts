/** Numbers in [0, 1) that depend only on the seed. */
export function randomFrom(seed) {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  next();
  return next;
}

/** Lines that look like a build log and differ for each `id`, `size` characters in all. */
export function logText(id, size) {
  let text = "";
  for (let line = 0; text.length < size; line++) {
    text += `step ${id} line ${line}: checked the module and found it sound\n`;
  }
  return text.slice(0, size);
}

/** Result sizes, spread log-normally with a sigma of 1. */
export function resultSizes(count, { seed = 1, median = 1500, most = 12_000 } = {}) {
  const random = randomFrom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return Array.from({ length: count }, () => Math.min(Math.ceil(median * Math.exp(normal())), most));
}

/** A session's own tool, whose result has the size that the call asks for. */
export const workTool = {
  name: "work",
  description: "Do one step.",
  parameters: { type: "object", properties: { id: { type: "integer" }, size: { type: "integer" } } },
  effect: "inspect",
  run: ({ id, size }) => logText(id, size),
};

export function work(id, size) {
  return { tool: "work", input: { id, size } };
}

export function sharedStart(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}
