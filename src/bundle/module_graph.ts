import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Loader, Location, Message, OnLoadResult, OnResolveArgs, Plugin, PluginBuild } from "esbuild";
import { identify } from "../base/digest.ts";
import { messageOf, PermissionError, type SourcePosition, TabspecError } from "../base/errors.ts";
import { decodeLines, quote } from "../base/text.ts";
import { BundleError, ImportFailure, ImportMissing } from "./bundle_error.ts";
import { type DenoConfig, readDenoConfig } from "./deno_config.ts";
import { Lines } from "./lines.ts";
import { loaderFor, prepare } from "./load.ts";
import type { Language } from "./parse.ts";
import { unmask } from "./protect.ts";
import { type Place, Resolver } from "./resolver.ts";
import type { Rewrite } from "./rewrite.ts";
import { builtinFor } from "./specifiers.ts";
import type { Bundle, BundleOptions } from "./types.ts";

// esbuild knows each module by our name for it, in a namespace of ours. So it opens no module by itself, and the names
// that it writes into the code do not depend on any folder.
const NAMESPACE = "tabspec";
const LOOK_UP = Symbol("look up");

export interface Entry {
  file: Bundle["files"][number];
  code: Rewrite;
  language: Language;
}

interface Loaded {
  place: Place;
  loader: Loader;
  code: Rewrite;
  bytes?: Uint8Array;
  /** The import by which it was first reached. */
  via?: { importer: Loaded; specifier: string };
}

/** The modules of one bundle: feeds them to esbuild, and turns its complaints into ours. */
export class ModuleGraph {
  readonly plugin: Plugin = { name: NAMESPACE, setup: (build) => this.#setUp(build) };
  readonly jsx: DenoConfig["jsx"] = {};
  readonly #entry: Entry;
  readonly #options: BundleOptions;
  /** By esbuild's path for them. */
  readonly #modules = new Map<string, Loaded>();
  readonly #bytes = new Map<string, Uint8Array>();
  readonly #config: DenoConfig | TabspecError;
  #resolver?: Resolver;

  constructor(entry: Entry, options: BundleOptions) {
    this.#entry = entry;
    this.#options = options;
    const name = entry.file.path;
    const place = { name, url: pathToFileURL(join(options.workspace.root, name)) };
    this.#modules.set(name, { place, loader: entry.language, code: entry.code });
    try {
      this.#config = readDenoConfig(options.workspace);
      this.jsx = this.#config.jsx;
      if (entry.language.endsWith("x")) this.#consultConfig();
    } catch (error) {
      if (!(error instanceof TabspecError)) throw error;
      this.#config = error; // It fails only a spec that has an import to look up.
    }
  }

  files(): Bundle["files"] {
    const names = [...this.#bytes.keys()].filter((name) => name !== this.#entry.file.path).sort();
    return [this.#entry.file, ...names.map((path) => ({ path, ...identify(this.#bytes.get(path)!) }))];
  }

  sourceOf(name: string): string | undefined {
    if (name === this.#entry.file.path) return this.#entry.code.source.text;
    const bytes = this.#bytes.get(name);
    return bytes && decodeLines(bytes);
  }

  /** The code behind a source map's name for a module. */
  codeOf(source: string): Rewrite | undefined {
    return this.#find(source)?.code;
  }

  /** The first of a failed build's errors, at a line that the user wrote. */
  explain(failure: unknown): BundleError {
    const errors = failure instanceof Error && "errors" in failure ? failure.errors as Message[] : [];
    const first = errors.find(({ location }) => location?.file === `${NAMESPACE}:${this.#entry.file.path}`) ??
      errors[0];
    if (first?.detail instanceof BundleError) return first.detail;
    const module = first?.location ? this.#find(first.location.file) : undefined;
    if (!first?.location || !module) {
      const reason = this.#tidy(first?.text ?? messageOf(failure).split("\n")[0] ?? "");
      return new BundleError(`Cannot bundle ${this.#entry.file.path}: ${reason}`, { cause: failure });
    }

    let position = positionIn(module.code, first.location);
    let { message, next } = this.#describe(first, module);
    const log: string[] = [];
    // The user cannot repair a package, only their import of it.
    for (let at = module; at.via && (at.place.owner || at.place.url.protocol !== "file:"); at = at.via.importer) {
      log.unshift(`${at.via.importer.place.name} imports ${at.place.name}`);
      if (at === module && position) message += ` (${position.file}:${position.line})`;
      position = positionOfImport(at.via.importer.code, at.via.specifier);
    }
    const source = position && this.sourceOf(position.file);
    return new BundleError(message, { position, source, next, log, cause: first.detail });
  }

  #describe({ detail, text }: Message, module: Loaded): { message: string; next?: string } {
    if (detail instanceof TabspecError) return { message: detail.message, next: detail.next };
    const reason = this.#tidy(text);
    const missing = /^No matching export in (".*") for import (".*")$/.exec(reason);
    if (!missing) {
      return { message: `Cannot parse ${module.place.name}: ${reason}`, next: "Correct the code at this place" };
    }
    return {
      message: `Cannot import ${missing[2]}: ${missing[1]?.slice(1, -1)} has no such export`,
      next: missing[2] === '"default"' ? "Import by name, in braces" : "Check the name, and that it is exported",
    };
  }

  #tidy(text: string): string {
    return unmask(text).replaceAll(`${NAMESPACE}:`, "").replaceAll("?.mjs", "")
      .replaceAll(`${this.#options.workspace.root}/`, "");
  }

  #find(source: string): Loaded | undefined {
    const path = source.slice(NAMESPACE.length + 1);
    if (!source.startsWith(`${NAMESPACE}:`)) return undefined;
    return this.#modules.get(path) ?? this.#modules.get(path.replace(/ with \{.*\}$/, ""));
  }

  #consultConfig(): Resolver {
    if (this.#config instanceof TabspecError) throw this.#config;
    for (const [name, bytes] of this.#config.files) this.#bytes.set(name, bytes);
    return this.#resolver ??= new Resolver(this.#options, this.#config.importMap);
  }

  #setUp(build: PluginBuild): void {
    build.onResolve({ filter: /(?:)/ }, async (args) => {
      if (args.pluginData === LOOK_UP) return undefined;
      const importer = this.#modules.get(args.importer);
      if (!importer) return { namespace: NAMESPACE, path: this.#entry.file.path };
      try {
        return await this.#resolve(args, importer, build);
      } catch (cause) {
        const error = this.#importError(args.path, cause);
        const isLazy = args.kind === "require-call" || args.kind === "dynamic-import";
        if (!(isLazy && importer.place.owner && cause instanceof ImportMissing)) {
          return { errors: [{ text: error.message, detail: error }] };
        }
        // Packages try for optional dependencies and catch the failure, so it has to come at run time.
        return { namespace: "missing", path: error.message };
      }
    });
    build.onLoad({ filter: /(?:)/ }, ({ namespace, path }): OnLoadResult => {
      const literal = JSON.stringify(path);
      if (namespace === "builtin") return { contents: `module.exports = __tabspec.builtin(${literal});` };
      if (namespace === "missing") {
        return {
          contents: `module.exports = 0; throw Object.assign(Error(${literal}), { code: "MODULE_NOT_FOUND" });`,
        };
      }
      const module = namespace === NAMESPACE ? this.#modules.get(path) : undefined;
      if (!module) return { errors: [{ text: "A computed path cannot be imported" }] };
      const { loader, code, bytes } = module;
      if (loader === "binary") return { loader, contents: bytes };
      // The last such comment counts: esbuild must not follow one that the file has.
      return { loader, contents: /^[jt]sx?$/.test(loader) ? `${code.text}\n//# sourceMappingURL=none:` : code.text };
    });
  }

  async #resolve({ path: specifier, kind, with: attributes }: OnResolveArgs, importer: Loaded, build: PluginBuild) {
    this.#options.signal?.throwIfAborted();
    const builtin = builtinFor(specifier);
    const found = builtin ? { builtin } : await this.#consultConfig().resolve({
      specifier,
      importer: importer.place,
      async lookUp(path, resolveDir) {
        // esbuild finds nothing from a folder that does not exist.
        while (!existsSync(resolveDir) && dirname(resolveDir) !== resolveDir) resolveDir = dirname(resolveDir);
        const result = await build.resolve(path, { kind, resolveDir, pluginData: LOOK_UP });
        return result.errors.length || result.external ? undefined : result.path;
      },
    });
    if ("builtin" in found) return { namespace: "builtin", path: found.builtin };
    if (found.name === this.#entry.file.path && !attributes.type) {
      throw new ImportFailure("it is the spec that is being run", { next: "Move what they share to a third file" });
    }

    const loader = loaderFor(found, attributes.type);
    // esbuild goes by the suffix to give an ES module Node's view of the CommonJS modules that it imports.
    const isNodeModule = found.owner?.isModule && found.name.endsWith(".js");
    const path = found.name + (attributes.type ? `?${attributes.type}` : isNodeModule ? "?.mjs" : "");
    if (!this.#modules.has(path)) {
      const bytes = this.#bytes.get(found.name) ?? found.read();
      const code = prepare(found, bytes, loader);
      this.#bytes.set(found.name, bytes);
      this.#modules.set(path, { place: found, loader, code, bytes, via: { importer, specifier } });
    }
    return { namespace: NAMESPACE, path };
  }

  #importError(specifier: string, cause: unknown): TabspecError {
    if (cause instanceof BundleError) return cause;
    // A refusal names the path that it was given, where the user should see what they wrote.
    const reason = cause instanceof PermissionError ? cause.message.replace(/^.*": /s, "") : messageOf(cause);
    const next = cause instanceof TabspecError ? cause.next : undefined;
    return new TabspecError(`Cannot import ${quote(specifier)}: ${this.#tidy(reason)}`, { next, cause });
  }
}

function positionIn(code: Rewrite, { line, column, lineText }: Location): SourcePosition | undefined {
  // esbuild counts bytes.
  const before = new TextDecoder().decode(new TextEncoder().encode(lineText).subarray(0, column));
  return code.locate(line, before.length + 1) ?? positionAt(code, code.source.text.trimEnd().length);
}

function positionOfImport(code: Rewrite, specifier: string): SourcePosition {
  const offsets = ['"', "'", "`"].map((mark) => code.source.text.indexOf(mark + specifier + mark));
  return positionAt(code, offsets.find((offset) => offset >= 0) ?? 0);
}

function positionAt({ source }: Rewrite, offset: number): SourcePosition {
  return { file: source.name, ...new Lines(source.text).positionOf(offset) };
}
