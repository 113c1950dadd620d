/** What a spec can observe that neither a key, a file's digest nor a server's answer tells. See docs/reference/evidence.md. */
import { statOf } from "../../base/stat_of.ts";
import type { Workspace } from "../../base/workspace.ts";
import { decidingFiles, type InputFile } from "../file_evidence.ts";
import type { SpecRecord } from "../record.ts";

/**
 * Whether a spec would be refused the file. A record calls such a file missing, and one that is too large as well,
 * but a page gets 403 or 413 for it and not 404.
 */
export function isRefused(workspace: Workspace, { use, path, missing }: InputFile): boolean {
  // Recordings may be anywhere, and a dot file or one outside the workspace is refused whatever is there.
  if (use === "spec" || use === "import" || use === "replayed" || /(^|\/)\./.test(path)) return false;
  try {
    const info = statOf(workspace.resolve(path, "read"));
    return !!(missing && info);
  } catch {
    return true;
  }
}

/** Why a result must never be reused, if it must not. */
export function whyUnrepeatable(spec: SpecRecord, code: string, workspace: Workspace): string | undefined {
  if (
    spec.coverage?.fetch !== "full" &&
    spec.responses.some(({ requestHeaders }) => requestHeaders["sec-fetch-dest"]?.endsWith("worker"))
  ) {
    return "it started a worker, whose requests this driver cannot see";
  }
  if (!spec.isolated) return "it was not isolated from the user's profile";
  if (spec.unrepeatable) return spec.unrepeatable;
  const index = /\b(worker|parallel)Index\b/.exec(code);
  if (index) return `it uses ${index[0]}, which depends on the other specs of a run`;
  const refused = decidingFiles(spec).find((file) => isRefused(workspace, file));
  return refused && `it could not read ${refused.path}`;
}

/** The ways to the working folder. It errs on the side of a miss. */
const MAY_ASK_FOR_FOLDER = /\b(Deno|process)\b|["']node:(?!assert)/;

/** Whether a result is from a workspace at another path, and may depend on that. */
export function dependsOnOldRoot(spec: SpecRecord, code: string, { root }: Workspace): boolean {
  const { context: { placeholders, params }, steps, responses } = spec;
  const old = Object.keys(placeholders).find((text) => placeholders[text] === "{workspace}") ?? "/";
  if (old === root) return false;
  const named = JSON.stringify([code, params, steps.map(({ args }) => args), responses.map(({ url }) => url)]);
  return MAY_ASK_FOR_FOLDER.test(code) ||
    [old, root].some((path) => named.includes(JSON.stringify(path).slice(1, -1)) || named.includes(encodeURI(path)));
}
