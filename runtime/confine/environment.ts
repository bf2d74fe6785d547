import type { Settings } from "../config/schema.ts";

const CORE = /^(PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|CI|RUSTUP_TOOLCHAIN|GOTOOLCHAIN|PYENV_VERSION)$/;
const PROXIES = /^(https?|all|no)_proxy$/i;
const SECRET_NAME = /KEY|SECRET|TOKEN|PASSW|CREDENTIAL|_AUTH(?!OR)/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s]*@/;
/** These name places that a command cannot reach. */
const OUT_OF_REACH = /^(HOME|TMP|TEMP|TMPDIR|PWD|OLDPWD|DENO_DIR|XDG_[A-Z]+_HOME|XDG_RUNTIME_DIR)$/;

/** Nobody is there to press a key, so pagers, editors and prompts end at once. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  DEBIAN_FRONTEND: "noninteractive",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
  npm_config_update_notifier: "false",
};

/** The operator's variables that `sandbox.env.inherit` passes on, over what every command gets. */
export function inheritedEnv({ sandbox, server }: Settings, env: Record<string, string>): Record<string, string> {
  const { inherit } = sandbox.env;
  const isWanted = (name: string): boolean =>
    inherit === "all" || (inherit === "core" && (CORE.test(name) || (sandbox.network === "on" && PROXIES.test(name))));
  // The default key is a short word that a harmless value may hold too.
  const holdsKey = (value: string): boolean => server.api_key.length >= 8 && value.includes(server.api_key);
  const kept = Object.entries(env).filter(([name, value]) =>
    isWanted(name) && !OUT_OF_REACH.test(name) && !SECRET_NAME.test(name) && !URL_WITH_PASSWORD.test(value) &&
    !holdsKey(value)
  );
  return { PATH: "/usr/local/bin:/usr/bin:/bin", ...Object.fromEntries(kept), ...UNATTENDED };
}
