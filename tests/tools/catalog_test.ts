import assert from "node:assert/strict";
import { settingsSchema } from "../../runtime/config/schema.ts";
import { catalogFor, loadCatalog } from "../../tools/catalog.ts";
import { settingsList } from "../docs/generate.ts";

Deno.test("whichever setting is changed, the short catalog lacks no tool that it enables", async () => {
  const usual = settingsSchema.parse({ tools: { edit_format: "exact" } });
  assert.ok((await catalogFor(usual)).tools.length < (await loadCatalog(usual)).tools.length);
  for (const [key, value, schema] of settingsList()) {
    for (const other of schema.enum ?? (typeof value === "boolean" ? [!value] : [])) {
      const settings = structuredClone(usual), path = key.split(".");
      path.slice(0, -1).reduce((table, name) => table[name], settings)[path.at(-1)] = other;
      const enabled = ({ tools }) =>
        tools.filter((tool) => tool.enabled?.({ settings, operator: true }) ?? true).map(({ name }) => name);
      assert.deepEqual(enabled(await catalogFor(settings)), enabled(await loadCatalog(settings)), key);
    }
  }
});
