import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { PROJECT } from "./cli.ts";
import { readFiles } from "./sandbox_home.ts";

const { name, version, exports } = JSON.parse(Deno.readTextFileSync(join(PROJECT, "deno.json")));

async function unpack(archive) {
  const folder = Deno.makeTempDirSync();
  try {
    Deno.writeFileSync(join(folder, "upload"), archive);
    Deno.mkdirSync(join(folder, "files"));
    const args = ["-xzf", "upload", "-C", "files"];
    assert.ok((await new Deno.Command("tar", { args, cwd: folder }).output()).success);
    return readFiles(join(folder, "files"));
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

function pages(files) {
  const manifest = Object.entries(files).map(([path, text]) => [`/${path}`, {
    size: new Blob([text]).size,
    checksum: `sha256-${createHash("sha256").update(text).digest("hex")}`,
  }]);
  return {
    [`/${name}/meta.json`]: JSON.stringify({ latest: version, versions: { [version]: {} } }),
    [`/${name}/${version}_meta.json`]: JSON.stringify({
      exports: { ".": exports },
      manifest: Object.fromEntries(manifest),
    }),
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`/${name}/${version}/${path}`, text])),
  };
}

/**
 * A JSR registry on loopback that holds what the real `deno publish` uploads from this checkout, with its imports
 * rewritten. `files` is that package, and `hits` lists the paths asked for. While `down` is set it serves nothing.
 */
export async function publishedRegistry() {
  let served = {};
  const registry = { url: "", files: {}, hits: [], down: false, [Symbol.asyncDispose]: () => server.shutdown() };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    registry.hits.push(pathname);
    if (registry.down) return new Response(null, { status: 503 });
    if (request.method === "POST") {
      served = pages(registry.files = await unpack(await request.bytes()));
      return Response.json({ id: "1", status: "success", error: null });
    }
    if (pathname in served) return new Response(served[pathname]);
    if (/^\/api\/scopes\/\w+(\/packages\/\w+)?$/.test(pathname)) return Response.json({ latestVersion: null });
    return Response.json({ code: "notFound", message: "Not found" }, { status: 404 });
  });
  registry.url = `http://127.0.0.1:${server.addr.port}`;
  const args = ["publish", "--allow-dirty", "--no-check", "--no-provenance", "--token=unused"];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args,
    cwd: PROJECT,
    env: { JSR_URL: registry.url },
  }).output();
  if (!success) await server.shutdown();
  assert.ok(success, new TextDecoder().decode(stderr));
  return registry;
}
