import { dirname, join, relative } from "node:path";

const PASSED_ON = /^(PATH|LANG|CI|DENO_.*|NPM_CONFIG_REGISTRY|JSR_URL|JAVA_HOME|GOROOT|PYENV_.*|RUSTUP_.*|CARGO_HOME)$/;

/** Where this process's Deno cache is, so that a child with another home still finds it. */
const realHome = Deno.env.get("HOME") ?? "/";
const DENO_DIR = Deno.env.get("DENO_DIR") ?? join(Deno.env.get("XDG_CACHE_HOME") ?? join(realHome, ".cache"), "deno");

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(root, path)), { recursive: true });
    Deno.writeFileSync(join(root, path), typeof content === "string" ? new TextEncoder().encode(content) : content);
  }
}

/** The text of every file under `root`, outside `.git`, by relative path. A BOM is kept. */
export function readFiles(root, folder = root) {
  return Object.assign(
    {},
    ...[...Deno.readDirSync(folder)].map(({ name, isDirectory, isFile }) => {
      const path = join(folder, name);
      if (isDirectory) return name === ".git" ? {} : readFiles(root, path);
      return isFile ? { [relative(root, path)]: Deno.readTextFileSync(path) } : {};
    }),
  );
}

/** A throwaway workspace (`root`) and home side by side in `base`, and the environment that points yuj at them. */
export function scratch(files = {}) {
  const base = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "yuj-test-" }));
  const root = join(base, "repo"), home = join(base, "home");
  for (const folder of [root, home]) Deno.mkdirSync(folder);
  writeFiles(root, files);
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => PASSED_ON.test(name));
  const env = {
    RUSTUP_HOME: join(realHome, ".rustup"),
    ...Object.fromEntries(inherited),
    DENO_DIR,
    HOME: home,
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_STATE_HOME: join(home, ".local/state"),
  };
  const remove = () => new Deno.Command("sh", { args: ["-c", 'chmod -R u+w "$0"; rm -rf "$0"', base] }).outputSync();
  return { base, root, home, env, [Symbol.dispose]: remove };
}
