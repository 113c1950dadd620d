// How each kind of entry is bundled, by where it runs.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Dependencies say "fs" where Deno wants "node:fs". */
const prefixBuiltins = {
  name: "prefix-builtins",
  setup(bundler) {
    bundler.onResolve(
      { filter: /^[a-z_0-9/]+$/ },
      ({ path }) => isBuiltin(path) ? { path: `node:${path}`, external: true } : undefined,
    );
  },
};

/** fdir looks for picomatch on the disk as it loads, for a feature that we do not use. It does without. */
const noRequireForFdir = {
  name: "no-require-for-fdir",
  setup(bundler) {
    const namespace = "no-require";
    bundler.onResolve(
      { filter: /^module$/ },
      ({ path, importer }) => /[\\/]fdir[\\/]/.test(importer) ? { path, namespace } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace }, () => ({ contents: "export const createRequire = () => {};" }));
  },
};

/** rrweb-snapshot holds all of PostCSS, which only its `rebuild` uses, in a way that no bundler can drop. */
const postcssOnlyIfUsed = {
  name: "postcss-only-if-used",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]rrweb-snapshot\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8")
        .replace(/^import_postcss\.default\.\w+;$/gm, "")
        .replace(
          /^var import_postcss = (.*?);\nvar postcss_default = import_postcss\.default;/ms,
          "var postcss_default = /* @__PURE__ */ (() => $1.default)();",
        ),
    }));
  },
};

const { resolve: locate } = createRequire(import.meta.url);

/** Deno has what these need of a browser, and their builds for Node would slow every start. */
const BUILDS_FOR_BROWSERS = {
  // It has no tables of characters: TextDecoder has them.
  "@exodus/bytes/encoding-browser.js": locate("@exodus/bytes/encoding-browser.js").replace(/js$/, "browser.js"),
  "fflate": "fflate/browser",
  // The package's "browser" entry, which connects but does not launch.
  "puppeteer-core": locate(
    `puppeteer-core/${JSON.parse(readFileSync(locate("puppeteer-core/package.json"))).browser.slice(2)}`,
  ),
};

const forDeno = {
  format: "esm",
  platform: "node",
  target: "esnext",
  // ES builds shake better, and some UMD builds hide their requires from a bundler.
  mainFields: ["module", "main"],
  alias: BUILDS_FOR_BROWSERS,
  plugins: [noRequireForFdir, prefixBuiltins],
  // CommonJS dependencies require built-ins. Unlike createRequire, this costs nothing until used and needs no permission.
  banner: {
    js: "const require = (id) => process.getBuiltinModule(id) ?? " +
      'process.getBuiltinModule("node:module").createRequire(import.meta.url)(id);',
  },
};

/** The first with `light-dark()`. */
const READERS_BROWSERS = ["chrome123", "firefox120", "safari17.5"];

/** What the library behind `page.clock` asks for in case it runs under Node. */
const NODES_OWN = ["util", "timers", "timers/promises", "perf_hooks"];

const NODE_PARTS = fileURLToPath(new URL("../src/suite_process/node/", import.meta.url));

/** The sandbox's code, under the oldest Node that we support. */
const forNode = {
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: forDeno.mainFields,
  inject: [`${NODE_PARTS}stand_ins.ts`],
  plugins: [{
    name: "turn-for-node",
    setup: (bundler) => bundler.onResolve({ filter: /\/turn\.ts$/ }, () => ({ path: `${NODE_PARTS}turn.ts` })),
  }],
  banner: {
    js: 'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);',
  },
};

const KINDS = {
  /** Split, so that a command loads only what it uses. esbuild and sharp hold native code, and BiDi is never loaded. */
  cli: { ...forDeno, splitting: true, chunkNames: "[name]_[hash]", external: ["esbuild", "sharp", "chromium-bidi"] },
  /** One file, for a process that may not read any other, or has no time to. */
  sandbox: forDeno,
  /** One file, for a process of `tabspec test`. */
  node: forNode,
  /** One module that the build itself runs, under Node. */
  build: { format: "esm", platform: "node", target: "node20", mainFields: forDeno.mainFields },
  /** One module for gjs, which supplies the external ones. */
  gjs: { format: "esm", platform: "neutral", target: "firefox91", external: ["gi://*", "cairo", "system"] },
  /** One expression, whose value is the entry's default export. */
  page: {
    format: "iife",
    platform: "browser",
    target: ["safari16", "chrome110"],
    minify: true,
    legalComments: "none",
    globalName: "entry",
    alias: Object.fromEntries(NODES_OWN.map((name) => [name, "./src/page/no_module.ts"])),
    plugins: [postcssOnlyIfUsed],
    banner: { js: "(()=>{" },
    footer: { js: "return entry.default})()" },
  },
  /** The script of a page of our own. */
  app: { format: "iife", platform: "browser", target: READERS_BROWSERS, minify: true },
  /** A style sheet, as a module whose default export is its text: the package ships only scripts. */
  style: { target: READERS_BROWSERS, minify: true },
};

const JEST_STUBS = "./src/sandbox/child/expect/library_stubs.ts";

/** One expression too, for the sandbox to evaluate. As a browser's build, it asks for no permission. */
KINDS.matchers = {
  ...KINDS.page,
  target: "esnext",
  alias: { "jest-util": JEST_STUBS, "jest-message-util": JEST_STUBS },
  define: { "process.cwd": "String" },
};

/** esbuild escapes strings and names, but leaves regular expressions as they were written. */
function toAscii(code) {
  const escape = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return code.replace(/\\?([\u0080-\uffff])|\\\\/g, (match, char) => char ? escape(char) : match);
}

/** Before it runs anything, Deno reads all that a literal `import()` names. That would be the code of every command. */
function hideDynamicImports(code, imports) {
  const paths = imports.filter(({ kind }) => kind === "dynamic-import")
    .map(({ path, external }) => external ? path : `./${basename(path)}`);
  return code.replace(
    /\bimport\(("([^"]+)")\)/g,
    (all, literal, path) => paths.includes(path) ? `import(String(${literal}))` : all,
  );
}

/**
 * Bundles one entry in memory.
 *
 * @param onLibraryFile Hears the path of each file from node_modules that is in the result.
 * @returns {Promise<{ name: string, text: string }[]>} The entry's own file comes last, after the chunks it imports.
 */
export async function bundle(root, { source, output, kind }, onLibraryFile = () => {}) {
  const { outputFiles, metafile } = await build({
    ...KINDS[kind],
    absWorkingDir: root,
    entryPoints: [{ in: join(root, source), out: basename(output, ".js") }],
    outdir: "dist",
    bundle: true,
    write: false,
    metafile: true,
    logLevel: "warning",
  });
  for (const { inputs } of Object.values(metafile.outputs)) {
    // Installed, we lie in node_modules ourselves, so a neighbour's path does not name that folder.
    for (const path of Object.keys(inputs)) if (/^(\.\.|node_modules)\//.test(path)) onLibraryFile(resolve(root, path));
  }
  if (kind === "style") return [{ name: output, text: `export default ${JSON.stringify(outputFiles[0].text)};\n` }];
  const finished = (name, text) => {
    if (kind === "cli") return hideDynamicImports(text, metafile.outputs[`dist/${name}`].imports);
    return kind === "page" ? toAscii(text.trim()) : text;
  };
  return outputFiles
    .map(({ path, text }) => ({ name: basename(path), text: finished(basename(path), text) }))
    .sort((a, b) => Number(a.name === output) - Number(b.name === output));
}
