import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { explain } from "../base/errors.ts";
import { Workspace } from "../base/workspace.ts";
import { stopBundler } from "./holding.ts";
import { type Bundle, BundleError, bundleSpec } from "./mod.ts";

const require = createRequire(import.meta.url);

export const SPEC = "specs/a.spec.ts";

/** Files by their path from the workspace, which may begin with `../`. */
export type Files = Record<string, string | Uint8Array | { link: string }>;

/** A workspace for tests, inside a temporary folder of its own. */
export class Project {
  readonly top = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tabspec-bundle-" }));
  readonly root: string;
  importHosts: string[] = [];
  grants: string[] = [];

  constructor(files: Files = {}, folder = "work") {
    this.root = join(this.top, folder);
    Deno.mkdirSync(this.root, { recursive: true });
    this.write(files);
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.root, name);
      Deno.mkdirSync(dirname(path), { recursive: true });
      if (typeof content === "object" && "link" in content) Deno.symlinkSync(content.link, path);
      else Deno.writeFileSync(path, toBytes(content));
    }
  }

  bundle(text: string | Uint8Array, name = SPEC, signal?: AbortSignal): Promise<Bundle> {
    const workspace = new Workspace(this.root, { read: this.grants });
    return bundleSpec({ name, bytes: toBytes(text) }, { workspace, importHosts: this.importHosts, signal });
  }

  async run(text: string | Uint8Array, name = SPEC): Promise<unknown> {
    return await evaluate(await this.bundle(text, name));
  }

  /** The error for a spec that must not bundle. No error may show where the workspace is. */
  async failure(text: string, name = SPEC): Promise<BundleError> {
    const error = await this.bundle(text, name).then(() => assert.fail(`Bundled: ${text}`), (error: unknown) => error);
    assert(error instanceof BundleError, String(error));
    if (!text.includes(this.top)) assert(!explain(error).includes(this.top), explain(error));
    return error;
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.top, { recursive: true });
  }
}

function toBytes(content: string | Uint8Array): Uint8Array {
  return typeof content === "string" ? new TextEncoder().encode(content) : content;
}

/** Runs a bundle as the sandbox does. */
export async function evaluate({ code }: Bundle): Promise<unknown> {
  let main: ((scope: object) => unknown) | undefined;
  await (0, eval)(`(async function (__tabspec) { "use strict";\n${code}\n})\n//# sourceURL=bundle.js`)({
    register: (given: typeof main) => main = given,
    watch: (_: string, fn: unknown) => fn,
    builtin: (name: string) => name === "tabspec" ? { marker: "ours" } : require(name),
  });
  assert(main, "The code did not register a function");
  return await main({ given: "scope" });
}

/** Where the user would be told that the bundle threw, as `file:line:column`. */
export async function thrownAt(bundle: Bundle): Promise<string> {
  const stack = await evaluate(bundle).then(() => assert.fail("Nothing was thrown"), (error: Error) => error.stack);
  const [, line, column] = /bundle\.js[^:]*:(\d+):(\d+)/.exec(stack ?? "") ?? assert.fail(stack);
  return placeOf({ position: bundle.locate(Number(line) - 1, Number(column)) });
}

export function placeOf({ position }: Pick<BundleError, "position">): string {
  return position ? `${position.file}:${position.line}:${position.column}` : "nowhere";
}

/** A test after which the bundler's process is ended. */
export function bundleTest(name: string, body: () => Promise<void>): void {
  // esbuild does not wait for its process to exit.
  Deno.test(name, { sanitizeOps: false, sanitizeResources: false }, () => body().finally(stopBundler));
}
