import { checkGit } from "../support/git_boundary.ts";
import { testNeeding } from "../support/needs.ts";
import { BACKENDS } from "../support/processes.ts";

for (const { backend, needs } of BACKENDS) {
  testNeeding(
    [...needs, "git"],
    `nothing left in git runs outside the sandbox under ${backend}`,
    (t) => checkGit(t, { backend }),
  );
}
