/** A suite's files, in the shape in which the runner knows a spec's code. */
import { identify } from "../base/digest.ts";
import { decodeText } from "../base/text.ts";
import type { Workspace } from "../base/workspace.ts";
import type { Bundle } from "../bundle/mod.ts";

/** @param paths The test file, and then the user's own files that it or the config imports. */
export function sourcesOf(
  [own, ...imports]: string[],
  workspace: Workspace,
  read: (path: string) => Uint8Array = Deno.readFileSync,
): Bundle {
  const paths = own ? [own, ...imports.sort()] : [];
  let code: string | undefined;
  return {
    /** It is never run. The cache looks in it for what a test may depend on. */
    get code() {
      return code ??= paths.map((path) => decodeText(read(path))).join("\n");
    },
    files: paths.map((path) => ({ path: workspace.nameOf(path), ...identify(read(path)) })),
    locate: (line, column, file) => file ? { file: workspace.nameOf(file), line, column } : undefined,
    sourceOf(file) {
      try {
        return decodeText(read(workspace.absolute(file)));
      } catch {
        return undefined;
      }
    },
  };
}
