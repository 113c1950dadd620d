import type { SourcePosition } from "../base/errors.ts";
import type { Workspace } from "../base/workspace.ts";

export interface BundleOptions {
  workspace: Workspace;
  /** Hosts from `permissions.import`: `host`, `host:port` or `*.host`. */
  importHosts: readonly string[];
  signal?: AbortSignal;
  /** Has the script offer its top-level variables to `__tabspec.keep`, for the scripts that follow it. */
  keepsVariables?: boolean;
}

export interface Bundle {
  /** The body of a strict async function with a parameter `__tabspec`. It ends by calling `__tabspec.register(main)`. */
  code: string;
  /** Every file whose bytes shaped the code: the spec, then the rest sorted by workspace-relative name or URL. */
  files: { path: string; digest: string; size: number }[];
  /** The user's position for a 1-based line and column of `code`; undefined for our own glue. */
  locate(line: number, column: number, file?: string): SourcePosition | undefined;
  /** The decoded text of a bundled file as it was read, for code frames. */
  sourceOf(file: string): string | undefined;
}

/** A file's name in records and messages, with its decoded text. */
export interface Source {
  name: string;
  text: string;
}
