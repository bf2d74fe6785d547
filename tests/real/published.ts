import assert from "node:assert/strict";
import { join } from "node:path";

export function run(cwd, program, ...args) {
  const { success, stdout, stderr } = new Deno.Command(program, { args, cwd }).outputSync();
  assert.ok(success, `${program} ${args.join(" ")}: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

/** Each registry's own client puts the files of one release into a folder. It may use `temp` on the way. */
const CLIENTS = {
  npm(release, into, temp) {
    const archive = run(temp, "npm", "pack", "--silent", release).trim();
    run(temp, "tar", "xf", archive, "--strip-components=1", "--no-same-owner", "-C", into);
  },
  pip(release, into, temp) {
    run(
      temp,
      "pip",
      "install",
      "--quiet",
      "--no-deps",
      "--no-compile",
      "--only-binary=:all:",
      "--target",
      into,
      release,
    );
  },
  go(release, into, temp) {
    const { Dir } = JSON.parse(run(temp, "go", "mod", "download", "-json", release));
    run(temp, "cp", "-R", `${Dir}/.`, into);
    run(temp, "chmod", "-R", "u+w", into);
  },
  cargo(release, into, temp) {
    run(temp, "cargo", "init", "--quiet", "--vcs=none", "--name=user");
    run(temp, "cargo", "add", "--quiet", release);
    const { packages } = JSON.parse(run(temp, "cargo", "metadata", "--format-version=1"));
    const { manifest_path } = packages.find(({ name }) => name === release.split("@")[0]);
    run(temp, "cp", "-R", `${join(manifest_path, "..")}/.`, into);
  },
  mvn(release, into, temp) {
    const goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:unpack";
    run(temp, "mvn", "--quiet", "--batch-mode", goal, `-Dartifact=${release}:jar:sources`, `-DoutputDirectory=${into}`);
  },
};

export function fetchRelease(client, release, into) {
  const temp = Deno.makeTempDirSync();
  try {
    CLIENTS[client](release, into, temp);
  } finally {
    Deno.removeSync(temp, { recursive: true });
  }
}
