import assert from "node:assert/strict";
import { dirname } from "node:path";
import { findProgram } from "../../sandbox/paths.ts";
import { testNeeding } from "../support/needs.ts";
import { checkRunner } from "../support/test_projects.ts";

const installed = (name) => Deno.realPathSync(findProgram(name, Deno.env.get("PATH")));
const inSandbox = (cmd) => async (repo) => {
  const { status, text } = await repo.call("bash", { cmd });
  assert.equal(status, "ok", text);
};

for (const [runner, lastFailed] of [["jest", /Tests: +1 failed, 1 total/], ["vitest", /`last_failed` was ignored/]]) {
  testNeeding([runner, "npx"], `${runner} passes, fails, narrows and times out`, () =>
    checkRunner({
      runner,
      files: {
        "package.json": JSON.stringify({ devDependencies: { [runner]: "*" } }),
        "vitest.config.mjs": "export default { test: { globals: true } };\n",
        "add.test.js": 'test("adds", () => expect(1 + 1).toBe(2));\n',
        "sub.test.js": 'test("subtracts", () => expect(2 - 1).toBe(1234));\n',
      },
      sandbox: { readable_paths: [installed(runner).replace(/(node_modules\/[^/]+).*/, "$1")] },
      prepare: inSandbox(`mkdir -p node_modules/.bin && ln -s ${installed(runner)} node_modules/.bin/${runner}`),
      passingPath: "add.test.js",
      onePassed: /Tests:? .*1 passed/,
      lastFailed,
      hang: (seconds) => ({
        "hang.test.js": `test("hangs", () => { require("node:child_process").execSync("sleep ${seconds}") });\n`,
      }),
    }));
}

testNeeding(["deno"], "deno test passes, fails, narrows and times out", () =>
  checkRunner({
    runner: "deno",
    files: {
      "deno.json": "{}",
      "add_test.js": 'Deno.test("adds", () => {});\n',
      "sub_test.js": 'Deno.test("subtracts", () => { throw new Error("1 is not 1234") });\n',
    },
    passingPath: "add_test.js",
    onePassed: /ok \| 1 passed \| 0 failed \| 1 filtered/,
    hang: (seconds) => ({
      "hang_test.js":
        `Deno.test("hangs", async () => { await new Deno.Command("sh", { args: ["-c", "sleep ${seconds}"] }).output() });\n`,
    }),
  }));

testNeeding(["cargo"], "cargo passes, fails, narrows and times out", () =>
  checkRunner({
    runner: "cargo",
    files: {
      "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "",
      "tests/add.rs": "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n",
      "tests/sub.rs": "#[test]\nfn subtracts() { assert_eq!(2 - 1, 1234); }\n",
    },
    failureCode: 101,
    passingPath: "tests/add.rs",
    onePassed: /ok\. 1 passed/,
    hang: (seconds) => ({
      "tests/hang.rs":
        `#[test]\nfn hangs() { std::process::Command::new("sleep").arg("${seconds}").status().unwrap(); }\n`,
    }),
  }));

const goTest = (name, body, imports = "") =>
  `package p\n\nimport "testing"\n${imports}\nfunc Test_${name}(t *testing.T) { ${body} }\n`;

testNeeding(["go"], "go passes, fails, narrows and times out", () =>
  checkRunner({
    runner: "go",
    files: {
      "go.mod": "module sums\n\ngo 1.19\n",
      "add/add_test.go": goTest("adds", ""),
      "sub/sub_test.go": goTest("subtracts", 't.Error("1 is not 1234")'),
    },
    passingPath: "add",
    onePassed: /ok +\tsums\/add\t\S+\n/,
    hang: (seconds) => ({
      "hang/hang_test.go": goTest("hangs", `exec.Command("sleep", "${seconds}").Run()`, 'import "os/exec"\n'),
    }),
  }));

const CMAKE = `cmake_minimum_required(VERSION 3.16)
project(sums C)
enable_testing()
add_executable(is_two is_two.c)
add_test(NAME adds COMMAND is_two 2)
add_test(NAME subtracts COMMAND is_two 1234)
`;

testNeeding(["cmake", "ctest", "cc", "make"], "ctest passes, fails, narrows and times out", () =>
  checkRunner({
    runner: "ctest",
    files: {
      "CMakeLists.txt": CMAKE,
      "is_two.c": "#include <stdio.h>\nint main(int n, char **a) { puts(a[1]); return a[1][0] != '2'; }\n",
    },
    async prepare(repo) {
      assert.match((await repo.call("run_tests", {})).text, /status="error" runner="ctest">\n.*build the project/);
      await inSandbox("cmake -B build && cmake --build build")(repo);
    },
    rebuild: inSandbox("cmake -B build"),
    failureCode: 8,
    onePassed: /0 tests failed out of 1/,
    lastFailed: /1 tests failed out of 1/,
    hang: (seconds) => ({ "CMakeLists.txt": `${CMAKE}add_test(NAME hangs COMMAND sh -c "sleep ${seconds}")\n` }),
  }));

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>sums</groupId><artifactId>sums</artifactId><version>1</version>
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
  <build><plugins>${plugin("compiler", "3.13.0")}${plugin("surefire", "3.2.5")}</plugins></build>
</project>
`;
const javaTest = (type, name, body) => ({
  [`src/test/java/sums/${type}.java`]:
    `package sums;\npublic class ${type} { @org.junit.Test public void ${name}() throws Exception { ${body} } }\n`,
});

testNeeding(["mvn"], "maven passes, fails, narrows and times out", () =>
  checkRunner({
    runner: "maven",
    files: {
      "pom.xml": POM,
      ...javaTest("AddTest", "adds", ""),
      ...javaTest("SubTest", "subtracts", "org.junit.Assert.assertEquals(1234, 2 - 1);"),
    },
    sandbox: { readable_paths: [dirname(dirname(installed("mvn")))] },
    // The sandbox has no network, so the dependencies are fetched from outside it, into the project.
    async prepare(repo) {
      await repo.write({ ".mvn/maven.config": `-Dmaven.repo.local=${repo.root}/repository\n` });
      assert.match((await repo.call("run_tests", {})).text, /status="error" runner="maven">\n.*must be fetched/);
      const args = ["-B", "-q", "-U", "test", "-Dtest=AddTest"];
      const { success, stdout } = await new Deno.Command("mvn", { args, cwd: repo.root }).output();
      assert.ok(success, new TextDecoder().decode(stdout));
      await repo.write({ ".mvn/maven.config": `-Dmaven.repo.local=${repo.root}/repository\n-llr\n--offline\n` });
    },
    passingPath: "src/test/java/sums/AddTest.java",
    onePassed: /Tests run: 1, Failures: 0/,
    hang: (seconds) =>
      javaTest("HangTest", "hangs", `new ProcessBuilder("sh", "-c", "sleep ${seconds}").start().waitFor();`),
  }));
