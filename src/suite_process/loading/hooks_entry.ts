/** Node's hooks for ES modules. They run in a thread of their own, which is started only for a suite that has some. */
import { readFileSync } from "node:fs";
import { type InitializeHook, isBuiltin, type LoadHook, type ResolveHook } from "node:module";
import { extname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { MessagePort } from "node:worker_threads";
import { compile, EXTENSIONS, formatOf, isUsers, type LoaderOptions } from "./compile.ts";
import { meansUs, resolveImport } from "./resolve.ts";

export interface HookData {
  options: LoaderOptions;
  /** The source of the module that stands for Playwright. */
  ours: string;
  /** Hears of each import as a pair of paths. */
  port: MessagePort;
}

const OUR_URL = "tabspec:test";

let data: HookData;

function pathOf(url: string | undefined): string | undefined {
  return url?.startsWith("file:") ? fileURLToPath(url) : undefined;
}

export const initialize: InitializeHook<HookData> = (given) => void (data = given);

export const resolve: ResolveHook = async (specifier, context, next) => {
  const importer = pathOf(context.parentURL);
  if (meansUs(specifier, importer)) return { url: OUR_URL, shortCircuit: true };
  const isOurTurn = importer && isUsers(importer) && !isBuiltin(specifier);
  const found = isOurTurn && resolveImport(specifier, importer, data.options);
  const resolved = await next(found ? pathToFileURL(found).href : specifier, context);
  if (importer && pathOf(resolved.url)) data.port.postMessage([importer, pathOf(resolved.url)]);
  return resolved;
};

/** Node would look for a CommonJS file's exports in its source, where TypeScript has them in another form. */
function wrapperFor(path: string, code: string): string {
  const names = /0 && \(module\.exports = \{([^}]*)\}/.exec(code)?.[1]?.match(/^\s*[\w$]+(?=,?$)/gm) ?? [];
  return `import { createRequire } from "node:module";
const __all = createRequire(import.meta.url)(${JSON.stringify(path)});
export default __all.__esModule ? __all.default : __all;
export const { ${names.join()} } = __all;`;
}

export const load: LoadHook = (url, context, next) => {
  const asModule = (source: string) => ({ format: "module" as const, source, shortCircuit: true });
  if (url === OUR_URL) return asModule(data.ours);
  const path = pathOf(url);
  if (path?.endsWith(".json") && !context.importAttributes?.type) {
    return asModule(`export default JSON.parse(${JSON.stringify(new TextDecoder().decode(readFileSync(path)))})`);
  }
  if (!path || !isUsers(path, data.options) || !EXTENSIONS.includes(extname(path))) return next(url, context);
  const { code, map } = compile(path, data.options);
  if (!map) return next(url, context);
  return asModule(formatOf(path) === "esm" ? code : wrapperFor(path, code));
};
