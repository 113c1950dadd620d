/** Loads the user's files as Playwright would, with our own exports in place of its. */
import Module, { createRequire, isBuiltin } from "node:module";
import { pathToFileURL } from "node:url";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { unwatched } from "../evidence.ts";
import { compile, type Compiled, EXTENSIONS, formatOf, isUsers, type LoaderOptions } from "./compile.ts";
import type { HookData } from "./hooks_entry.ts";
import { inPlaceOfLoader } from "./playwright_loader.ts";
import { meansUs, resolveImport } from "./resolve.ts";

/** Node's hooks for CommonJS, which it has never documented and every such loader uses. */
interface Internals {
  _load(request: string, parent: { filename?: string } | undefined, ...rest: unknown[]): unknown;
  _resolveFilename(request: string, parent: { filename?: string } | undefined, ...rest: unknown[]): string;
  _extensions: Record<string, (module: { _compile(code: string, path: string): void }, path: string) => void>;
}

const OURS = Symbol.for("tabspec.test");

export class Loader {
  /** By importer. */
  readonly #imports = new Map<string, Set<string>>();
  readonly #compiled = new Map<string, Compiled>();
  #port: MessagePort | undefined;

  /** @param options They may change until the config has loaded. */
  constructor(readonly options: LoaderOptions, readonly ours: object) {
    const internals = Module as unknown as Internals;
    const { _load: load, _resolveFilename: resolveFilename, _extensions: extensions } = internals;
    internals._load = (request, parent, ...rest) => {
      if (meansUs(request, parent?.filename)) return ours;
      const loadReal = () => load.call(Module, request, parent, ...rest);
      return inPlaceOfLoader(request, (file) => this.#requireOrImport(file), loadReal) ?? loadReal();
    };
    internals._resolveFilename = (request, parent, ...rest) => {
      const importer = isBuiltin(request) ? undefined : parent?.filename;
      const found = importer && isUsers(importer) && resolveImport(request, importer, options);
      const path = resolveFilename.call(Module, found || request, parent, ...rest);
      if (importer) this.#noteImport(importer, path);
      return path;
    };
    const plain = extensions[".js"]!;
    for (const extension of EXTENSIONS) {
      const value: typeof plain = (module, path) => {
        if (!isUsers(path, options) || formatOf(path) === "esm") return plain(module, path);
        const { code } = this.compiled(path);
        if (/\bimport\s*\(/.test(code)) this.#hookModules();
        module._compile(code, path);
      };
      // Node tries those that it can list for every package, too.
      Object.defineProperty(extensions, extension, { value, writable: true, configurable: true });
    }
  }

  compiled(path: string): Compiled {
    if (!this.#compiled.has(path)) this.#compiled.set(path, unwatched(() => compile(path, this.options)));
    return this.#compiled.get(path)!;
  }

  #noteImport(importer: string, path: string): void {
    this.#imports.set(importer, (this.#imports.get(importer) ?? new Set<string>()).add(path));
  }

  #hookModules(): void {
    if (this.#port) return;
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    Reflect.set(globalThis, OURS, this.ours);
    const ours = `const ours = globalThis[Symbol.for("${OURS.description}")];
export default ours;
export const { ${
      Object.keys(this.ours).filter((name) => !(name in Function.prototype) && name !== "default").join()
    } } = ours;`;
    const data: HookData = { options: this.options, ours, port: port2 };
    unwatched(() => Module.register("./suite_hooks.js", import.meta.url, { data, transferList: [port2] }));
  }

  /** @param from The file or folder that names it. */
  locate(specifier: string, from: string): string {
    const importer = `${from}/_`;
    return resolveImport(`./${specifier}`, importer, this.options) ?? createRequire(importer).resolve(specifier);
  }

  async load(path: string): Promise<{ default?: unknown }> {
    const exports = await this.#requireOrImport(path);
    return formatOf(path) !== "cjs" || Object.hasOwn(Object(exports), "default") ? exports : { default: exports };
  }

  async #requireOrImport(path: string): Promise<object> {
    if (formatOf(path) === "cjs") return createRequire(path)(path);
    // So that a syntax error has its place, which the hooks' thread would lose.
    if (isUsers(path, this.options)) this.compiled(path);
    this.#hookModules();
    return await import(pathToFileURL(path).href);
  }

  /** `roots`, and all that they have led to. Without roots, all that has been loaded. */
  filesFrom(roots?: string[]): string[] {
    for (let told; this.#port && (told = receiveMessageOnPort(this.#port));) {
      this.#noteImport(...told.message as [string, string]);
    }
    const found = new Set(roots ?? [...this.#imports.values()].flatMap((paths) => [...paths]));
    for (const path of found) this.#imports.get(path)?.forEach((imported) => found.add(imported));
    return [...found];
  }
}
