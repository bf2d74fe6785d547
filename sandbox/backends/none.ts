import type { Backend } from "../backend.ts";
import { kept } from "../keeper.ts";
import { launched } from "../linux/launch.ts";

/** No confinement. The keeper still ends what the session started. */
export const none: Backend = {
  confine(program, policy) {
    const env = { HOME: policy.home };
    return {
      backend: "none",
      layers: [],
      gaps: ["commands run with all of your account's access"],
      env,
      program: Deno.build.os === "linux" ? launched(kept(program, env), {}) : kept(program, env),
    };
  },
};
