import { readdirSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join, parse, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { suggest } from "../base/suggest.ts";
import { realPath } from "../base/workspace.ts";
import { ImportFailure, ImportMissing } from "./bundle_error.ts";
import type { JsrGraph } from "./fetch_jsr.ts";
import { fetchNpm } from "./fetch_npm.ts";
import { fetchUrl } from "./fetch_url.ts";
import type { ImportMap } from "./import_map.ts";
import { isFile, type Package, Packages, readFile } from "./packages.ts";
import { builtinFor, isPath, type PackageRequest, parsePackage } from "./specifiers.ts";
import type { BundleOptions } from "./types.ts";

/** Where a module is. */
export interface Place {
  /** The same in any folder: relative to the workspace, or a URL. */
  name: string;
  url: URL;
  /** The installed package that it belongs to. */
  owner?: Package;
  /** The `jsr:` import that it came with. */
  graph?: JsrGraph;
}

/** A module that has passed the boundary. */
export interface Module extends Place {
  contentType?: string;
  read(): Uint8Array;
}

export type Resolution = Module | { builtin: string };

export interface Request {
  specifier: string;
  importer: Place;
  /** Node's lookup, with extensions, indexes and `exports`. It gives a path and reads no module. */
  lookUp(specifier: string, folder: string): Promise<string | undefined>;
}

/** Decides what each import means, and whether the script may have it. */
export class Resolver {
  readonly #options: BundleOptions;
  readonly #importMap: ImportMap;
  readonly #packages: Packages;

  constructor(options: BundleOptions, importMap: ImportMap) {
    this.#options = options;
    this.#importMap = importMap;
    this.#packages = new Packages(options.workspace);
  }

  /** @throws {ImportFailure | PermissionError} */
  async resolve(request: Request): Promise<Resolution> {
    const { importer } = request;
    const isMapped = !importer.owner && !importer.graph && !builtinFor(request.specifier);
    const mapped = isMapped ? this.#importMap.lookUp(request.specifier, importer.url) : undefined;
    const specifier = mapped ?? request.specifier;

    const builtin = builtinFor(specifier) ?? (isBuiltin(specifier) ? `node:${specifier}` : undefined);
    if (builtin) return { builtin };
    if (isPath(specifier) && importer.url.protocol === "file:") {
      return await this.#file(resolve(this.#folderOf(importer), specifier), request);
    }
    const url = isPath(specifier) ? URL.parse(specifier, importer.url) : URL.parse(specifier);
    switch (url?.protocol) {
      case undefined:
        return await this.#bare(specifier, request);
      case "file:":
        if (url.host || /%2f|%00/i.test(url.pathname)) throw new ImportFailure("it is not a valid local path");
        if (importer.url.protocol !== "file:" && !mapped) throw new ImportFailure("a remote module has no local files");
        return await this.#file(fileURLToPath(url), request);
      case "npm:":
      case "jsr:":
        return await this.#fromRegistry(specifier, request);
      case "http:":
      case "https:":
        return this.#inGraph(url.href, importer.graph) ?? await this.#remote(url);
      case "node:":
        throw new ImportMissing("there is no such built-in module", { next: "Check the name" });
      default:
        throw new ImportFailure(`${url?.protocol} imports are not supported`, {
          next: "Import a file, an installed package, or a node:, npm:, jsr: or https: module",
        });
    }
  }

  #folderOf({ url }: Place): string {
    return url.protocol === "file:" ? dirname(fileURLToPath(url)) : this.#options.workspace.root;
  }

  /** The boundary: a path is open if it is in an installed package, or the workspace lets it be read. */
  #admit(path: string, owners: (Package | undefined)[]): Module {
    const { workspace } = this.#options;
    let real = realPath(path);
    const owner = [this.#packages.around(real), this.#packages.around(path), ...owners]
      .find((candidate) => candidate && this.#packages.holds(candidate, real));
    if (!owner) real = workspace.resolve(path, "read", "import");
    const name = owner ? this.#packages.nameOf(owner, real) : workspace.nameOf(real);
    return { name, url: pathToFileURL(real), owner, read: () => readFile(real, name) };
  }

  async #file(path: string, { importer, lookUp }: Request): Promise<Module> {
    // Admitted before it is looked for, so that an error does not tell what exists outside.
    const asked = this.#admit(path, [importer.owner]);
    if (isFile(path)) return asked;
    const found = await lookUp(path, dirname(path));
    if (found) return this.#admit(found, [asked.owner, importer.owner]);
    const near = asked.owner ? undefined : nearestFile(path);
    throw new ImportMissing(`there is no file ${asked.name}`, {
      next: near
        ? `Did you mean ${this.#options.workspace.nameOf(near)}?`
        : "Check the path, which is relative to the file that imports it",
    });
  }

  async #bare(specifier: string, request: Request): Promise<Module> {
    const { importer } = request;
    const folder = this.#folderOf(importer);
    const wanted = parsePackage(specifier);
    const installed = wanted && this.#packages.find(wanted.name, folder);
    if (installed) return await this.#inPackage(installed, wanted, { ...request, folder });

    // A package may name itself, and a package.json may define "#imports".
    const isOwn = specifier.startsWith("#") || (wanted && wanted.name === importer.owner?.name);
    const found = isOwn && importer.url.protocol === "file:" && await request.lookUp(specifier, folder);
    if (found) return this.#admit(found, [importer.owner]);
    if (!wanted) {
      throw new ImportMissing("it is not a path, a package or a name that deno.json maps", {
        next: 'Begin a relative path with "./" or "../", or add the name to "imports" in deno.json',
      });
    }
    const near = suggest(specifier, this.#importMap.names);
    let next = `Run \`npm install ${wanted.name}\`, or import "npm:${specifier}" to have it fetched`;
    if (wanted.name.startsWith("@std/")) next = `Import "jsr:${specifier}", or map it under "imports" in deno.json`;
    if (isFile(join(folder, specifier))) next = `For the file of that name, write "./${specifier}"`;
    if (near) next = `Did you mean "${near}", which deno.json maps?`;
    if (/^(puppeteer|playwright)(-core)?$/.test(wanted.name)) {
      next = "Leave it out: `page` and `browser` are already there";
    }
    if (importer.owner) next = "Run `npm install` to complete the installed packages";
    throw new ImportMissing(`the package ${wanted.name} is not installed`, { next });
  }

  async #inPackage(owner: Package, wanted: PackageRequest, request: Request & { folder: string }): Promise<Module> {
    if (wanted.subpath.split(/[/\\]/).includes("..")) {
      throw new ImportFailure(`".." may not be used in a path inside ${wanted.name}`, {
        next: "Name a file in the package, or import a workspace file by a relative path",
      });
    }
    const found = await request.lookUp(wanted.name + wanted.subpath, request.folder);
    if (found) return this.#admit(found, [owner]);
    const what = wanted.subpath ? `does not export ".${wanted.subpath}"` : "has no main module";
    throw new ImportMissing(`the package ${wanted.name} ${what}`, {
      next: `See "exports" in its package.json for what version ${owner.version} offers`,
    });
  }

  async #fromRegistry(specifier: string, request: Request): Promise<Module> {
    const inGraph = specifier.startsWith("jsr:") && this.#inGraph(specifier, request.importer.graph);
    if (inGraph) return inGraph;
    const { workspace } = this.#options;
    const { default: semver } = await import("semver");
    const isJsr = /^jsr:/i.test(specifier);
    const wanted = parsePackage(specifier.slice("npm:".length).replace(/^\//, ""));
    if (!wanted || !(semver.validRange(wanted.range) || /^[a-z][\w.-]*$/i.test(wanted.range))) {
      throw new ImportFailure("it does not name a package and a version", {
        next: 'Write it as "npm:name@1/path" or "jsr:@scope/name@1/path"; the version and the path are optional',
      });
    }

    // This is the name under which npm installs a package from JSR.
    const realName = isJsr ? `@jsr/${wanted.name.slice(1).replace("/", "__")}` : wanted.name;
    let folder = this.#folderOf(request.importer);
    for (const name of new Set([wanted.name, realName])) {
      const installed = this.#packages.find(name, folder);
      if (installed?.name === realName && (!wanted.range || semver.satisfies(installed.version, wanted.range))) {
        return await this.#inPackage(installed, { ...wanted, name }, { ...request, folder });
      }
    }

    if (isJsr) {
      const { fetchJsr } = await import("./fetch_jsr.ts");
      const module = this.#inGraph(specifier, await fetchJsr(specifier, workspace.root));
      if (module) return module;
    } else {
      folder = await fetchNpm(wanted, workspace);
      const fetched = this.#packages.find(wanted.name, folder);
      if (fetched) return await this.#inPackage(fetched, wanted, { ...request, folder });
    }
    throw new ImportFailure("the fetched package is incomplete", { next: "Delete .tabspec/npm and run again" });
  }

  #inGraph(specifier: string, graph: JsrGraph | undefined): Module | undefined {
    const found = graph?.find(specifier);
    return found && { name: found.name, url: found.url, graph, read: () => found.bytes };
  }

  async #remote(asked: URL): Promise<Module> {
    const { url, bytes, contentType } = await fetchUrl(asked, this.#options.importHosts);
    return { name: url.origin + url.pathname + url.search, url, contentType, read: () => bytes };
  }
}

function nearestFile(path: string): string | undefined {
  try {
    const names = readdirSync(dirname(path)).filter((name) => !name.startsWith(".")).sort();
    const stem = suggest(parse(path).name, names.map((name) => parse(name).name));
    const near = suggest(basename(path), names) ?? names.find((name) => parse(name).name === stem);
    return near && near !== basename(path) ? join(dirname(path), near) : undefined;
  } catch {
    return undefined;
  }
}
