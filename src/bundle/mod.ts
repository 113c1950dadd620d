import { pathToFileURL } from "node:url";
import { identify } from "../base/digest.ts";
import { decodeSource } from "./bundle_error.ts";
import { eraseTypes } from "./erase_types.ts";
import { loadLinker } from "./holding.ts";
import { parseScript } from "./parse.ts";
import { unmask } from "./protect.ts";
import type { Bundle, BundleOptions } from "./types.ts";
import { wrapScript } from "./wrap.ts";

export { BundleError } from "./bundle_error.ts";
export type { Bundle, BundleOptions } from "./types.ts";

/**
 * Turns a spec into code for the sandbox. esbuild is loaded only for specs that need it.
 *
 * @param spec Its name is relative to the workspace, or `<stdin>` for TypeScript that imports from the workspace root.
 * @throws {BundleError} If the spec or one of its imports cannot be parsed, found or allowed.
 */
export async function bundleSpec(spec: { name: string; bytes: Uint8Array }, options: BundleOptions): Promise<Bundle> {
  options.signal?.throwIfAborted();
  const source = decodeSource(spec.name, spec.bytes);
  const file = { path: spec.name, ...identify(spec.bytes) };
  const script = parseScript(source);
  const wrapped = wrapScript(script, pathToFileURL(options.workspace.absolute(spec.name)), options.keepsVariables);

  const body = wrapped.asBody();
  const code = body && eraseTypes(body.text, script);
  if (body && code !== undefined) {
    return {
      code: unmask(code),
      files: [file],
      locate: (line, column) => body.locate(line, column),
      sourceOf: (name) => name === source.name ? source.text : undefined,
    };
  }
  const { link } = await loadLinker();
  return await link({ file, code: wrapped.asModule(), language: script.language }, options);
}
