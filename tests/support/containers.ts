import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../sandbox/paths.ts";
import { scratch, writeFiles } from "./sandbox_home.ts";

const PROGRAMS = "bash sh cat chmod cp env git grep head ln ls mkdir mv rm sleep touch tr wc id".split(" ");

/** Copies programs of this machine, with their libraries, so that no image has to be downloaded. */
const MAKE_ROOT = `root=$1; shift
mkdir -p "$root"/{bin,etc,tmp,run} && cp -L "$@" "$root/bin" &&
ldd "$@" "$DENO" | grep -v ':$' | grep -o '/[^ ]*' | sort -u | xargs cp -L --parents -t "$root" &&
tar -C "$root" --owner=0 --group=0 -cf "$root.tar" .`;

/** Podman with a store of its own that holds one small image. `env` selects it. */
export async function containerEngine() {
  const place = scratch(), { base } = place, image = "localhost/yuj-test";
  writeFiles(base, {
    "containers.conf": `[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n` +
      `[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\nlock_type = "file"\n` +
      `tmp_dir = "${base}/engine"\n`,
    "storage.conf":
      `[storage]\ndriver = "vfs"\ngraphroot = "${base}/store"\nrootless_storage_path = "${base}/store"\n` +
      `runroot = "${base}/run"\n`,
  });
  Deno.mkdirSync(join(base, "run"), { mode: 0o700 });
  const env = {
    CONTAINERS_CONF: join(base, "containers.conf"),
    CONTAINERS_STORAGE_CONF: join(base, "storage.conf"),
    XDG_RUNTIME_DIR: join(base, "run"),
    XDG_DATA_HOME: join(base, "data"),
  };
  const command = (program, args, options) =>
    new Deno.Command(program, {
      args,
      env: { ...place.env, ...env, DENO: Deno.execPath() },
      cwd: "/",
      clearEnv: true,
      ...options,
    });
  const run = async (program, ...args) => {
    const { success, stdout, stderr } = await command(program, args).output();
    assert.ok(success, new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout).trim();
  };
  const programs = PROGRAMS.map((name) => findProgram(name, "/usr/bin:/bin"));
  await run("bash", "-c", MAKE_ROOT, "bash", join(base, "root"), ...programs);
  await run("podman", "import", "--quiet", "--change=ENV=FROM_IMAGE=yes", join(base, "root.tar"), image);
  let service;
  return {
    image,
    env,
    containers: () => run("podman", "ps", "--all", "--quiet"),
    /** Serves Docker's API, and gives the variable that points Docker's client at it. */
    async serveDocker() {
      const socket = join(base, "api.sock");
      service = command("podman", ["system", "service", "--time=0", `unix://${socket}`], { stderr: "null" }).spawn();
      await run("bash", "-c", 'for n in {1..200}; do test -S "$0" && exit; sleep 0.05; done; false', socket);
      return { DOCKER_HOST: `unix://${socket}` };
    },
    async [Symbol.asyncDispose]() {
      service?.kill();
      await service?.status;
      await run("podman", "rmi", "--all", "--force");
      // Without root, this ends the process that holds podman's user namespace.
      await command("podman", ["system", "migrate"]).output();
      place[Symbol.dispose]();
    },
  };
}
