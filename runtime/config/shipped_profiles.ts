import base from "../../profiles/_base/profile.toml" with { type: "text" };
import small from "../../profiles/_small/profile.toml" with { type: "text" };
import claude from "../../profiles/claude/profile.toml" with { type: "text" };
import claude45 from "../../profiles/claude-4.5/profile.toml" with { type: "text" };
import deepseek from "../../profiles/deepseek/profile.toml" with { type: "text" };
import devstral from "../../profiles/devstral/profile.toml" with { type: "text" };
import gemini from "../../profiles/gemini/profile.toml" with { type: "text" };
import gemma from "../../profiles/gemma/profile.toml" with { type: "text" };
import gemma3 from "../../profiles/gemma-3/profile.toml" with { type: "text" };
import gpt from "../../profiles/gpt/profile.toml" with { type: "text" };
import gpt5 from "../../profiles/gpt-5/profile.toml" with { type: "text" };
import gptOss from "../../profiles/gpt-oss/profile.toml" with { type: "text" };
import qwen from "../../profiles/qwen/profile.toml" with { type: "text" };

/** The text of each shipped profile, by the name of its folder. */
export const SHIPPED_PROFILES: ReadonlyMap<string, string> = new Map([
  ["_base", base],
  ["_small", small],
  ["claude", claude],
  ["claude-4.5", claude45],
  ["deepseek", deepseek],
  ["devstral", devstral],
  ["gemini", gemini],
  ["gemma", gemma],
  ["gemma-3", gemma3],
  ["gpt", gpt],
  ["gpt-5", gpt5],
  ["gpt-oss", gptOss],
  ["qwen", qwen],
]);
