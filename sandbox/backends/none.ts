import type { Backend } from "../backend.ts";
import { kept } from "../keeper.ts";
import { launched } from "../linux/launch.ts";

/** No confinement. The keeper still ends what the session started. */
export const none: Backend = {
  confine: (program, policy) => ({
    backend: "none",
    layers: [],
    gaps: ["commands run with all of your account's access"],
    env: { HOME: policy.home },
    program: Deno.build.os === "linux" ? launched(program, {}) : kept(program),
  }),
};
