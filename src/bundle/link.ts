import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import * as esbuild from "esbuild";
import { BundleError } from "./bundle_error.ts";
import { stopDownloads } from "./downloads.ts";
import { type Entry, ModuleGraph } from "./module_graph.ts";
import { unmask } from "./protect.ts";
import type { Bundle, BundleOptions } from "./types.ts";

/** esbuild leaves a build unsettled when its process is ended. */
let stopping = new AbortController();

/** Bundles a wrapped spec with all that it imports. */
export async function link(entry: Entry, options: BundleOptions): Promise<Bundle> {
  const signal = AbortSignal.any([stopping.signal, ...options.signal ? [options.signal] : []]);
  signal.throwIfAborted();
  const graph = new ModuleGraph(entry, { ...options, signal });
  const building = esbuild.build({
    entryPoints: ["spec"],
    plugins: [graph.plugin],
    absWorkingDir: options.workspace.root,
    outfile: "bundle.js",
    write: false,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["main", "module"],
    conditions: [],
    // Nothing is lowered that V8 can run, since a helper would break a function that is sent to the page.
    target: "esnext",
    supported: { decorators: false },
    // No tsconfig.json, in or above the workspace, has a say.
    tsconfigRaw: {},
    ...graph.jsx,
    define: { "import.meta": "{}" },
    charset: "utf8",
    legalComments: "none",
    sourcemap: "external",
    sourcesContent: false,
    logLevel: "silent",
  }).catch((error: unknown) => Promise.reject(graph.explain(error)));
  const { outputFiles } = await unlessAborted(building, signal);

  const output = (suffix: string) => outputFiles.find(({ path }) => path.endsWith(suffix))?.text ?? "";
  let map: TraceMap | undefined;
  return {
    code: unmask(output(".js")),
    files: graph.files(),
    locate(line, column) {
      if (!(line >= 1 && column >= 1)) return undefined;
      map ??= new TraceMap(output(".map"));
      const found = originalPositionFor(map, { line, column: column - 1 });
      if (found.source === null) return undefined;
      return graph.codeOf(map.sources[map.resolvedSources.indexOf(found.source)] ?? "")
        ?.locate(found.line, found.column + 1);
    },
    sourceOf: (name) => graph.sourceOf(name),
  };
}

export async function stopLinker(): Promise<void> {
  stopping.abort(new BundleError("Cannot bundle the spec: the bundler was stopped"));
  stopping = new AbortController();
  await stopDownloads();
  await esbuild.stop();
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
