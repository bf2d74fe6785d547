import { basename, dirname, join, relative, resolve } from "node:path";
import { isInside } from "../../sandbox/paths.ts";
import type { Scope, WorkerContext } from "../context.ts";
import { ToolError } from "../result.ts";

export interface Located {
  /** Absolute, with symlinks resolved. */
  real: string;
  /** Relative to the workspace (`.` for itself), or absolute outside it. */
  path: string;
}

const MAX_LINKS = 40;

/** Like `realpath`, for a path whose end may not exist yet. A dangling link leads to where it points. */
export function resolveLinks(path: string, links = 0): string {
  try {
    return Deno.realPathSync(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound) || links > MAX_LINKS) throw error;
  }
  const here = join(resolveLinks(dirname(path), links), basename(path));
  try {
    return resolveLinks(resolve(dirname(here), Deno.readLinkSync(here)), links + 1);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return here;
    throw error;
  }
}

async function loadHiddenTest({ hidden }: Scope): Promise<(path: string) => boolean> {
  if (hidden.length === 0) return () => false;
  const rules = (await import("ignore")).default({ ignorecase: false }).add(hidden);
  return (path) => !/^(\.\/?$|\/)/.test(path) && rules.ignores(path);
}

/** A test for workspace paths that no tool may show. */
export function hiddenTest(context: WorkerContext): Promise<(path: string) => boolean> {
  return context.shared(loadHiddenTest);
}

/**
 * Finds where a path from the model really leads, and refuses it if that is out of bounds. Deno's permissions
 * follow symlinks out of a granted folder, so every file tool starts here.
 */
export async function locate(given: string, access: "read" | "write", context: WorkerContext): Promise<Located> {
  const roots = [context.workspace, ...context.extraRoots, ...access === "read" ? context.readRoots : []];
  const escapes = new ToolError("path_outside_cwd", `path escapes cwd: ${given}`, { details: { roots } });
  let real: string;
  try {
    real = resolveLinks(resolve(context.workspace, given));
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) throw escapes;
    throw fileError(error, given);
  }
  if (!roots.some((root) => isInside(real, root))) throw escapes;
  const path = isInside(real, context.workspace) ? relative(context.workspace, real) || "." : real;
  const isHidden = await hiddenTest(context);
  if (isHidden(path) || (isHidden(`${path}/`) && isFolder(real))) {
    throw new ToolError("path_hidden", `${given} is hidden by an ignore file or by sandbox.unreadable_paths.`);
  }
  const inGitFolder = path.toLowerCase().split("/").includes(".git");
  if (access === "write" && (inGitFolder || context.readOnly.some((root) => isInside(real, root)))) {
    throw new ToolError("path_read_only", `${given} is read-only for file tools. Change another file.`);
  }
  return { real, path };
}

function isFolder(real: string): boolean {
  try {
    return Deno.statSync(real).isDirectory;
  } catch {
    return false;
  }
}

/** Words an error of the file system for the model. */
export function fileError(error: unknown, path: string): ToolError {
  if (error instanceof ToolError) return error;
  if (error instanceof Deno.errors.NotFound) return new ToolError("file_not_found", `file not found: ${path}`);
  const cause = (error instanceof Error ? error.message : String(error)).replace(/ \(os error.*/s, "");
  if (/No space left|quota exceeded/i.test(cause)) {
    return new ToolError("disk_full", `cannot write ${path}: the workspace's disk is full. Free some space and retry.`);
  }
  return new ToolError("file_error", `cannot use ${path}: ${cause}`);
}
