import { fileURLToPath, pathToFileURL } from "node:url";

/** Programs that the build makes for other places to run: the sandbox process, the page and the report. */
export type Asset =
  | "tabspec.js"
  | "sandbox.js"
  | "sandbox_matchers.js"
  | "suite_process.js"
  | "server_guard.js"
  | "webkit_engine.js"
  | `host_repl_${"agent" | "api" | "worker"}.js`
  | `${"report" | "live"}_${"app" | "style"}.js`
  | `tool_${"client" | "form" | "shell" | "style"}.js`
  | "page_agent.js"
  | "page_clock.js"
  | "page_databases.js"
  | "page_sockets.js"
  | "page_fixed.js"
  | "page_picker.js"
  | "page_seed.js"
  | "page_gate.js"
  | "page_uncached.js"
  | "page_parked_pointer.js"
  | "page_source_watch.js"
  | "page_extract.js"
  | "page_state.js"
  | "page_evaluate.js"
  | `page_cmux_${"hook" | "watch" | "mend" | "hold" | "courier" | "tools"}.js`
  | `repl_${"resident" | "probe" | "start" | "frame"}.js`
  | `host_${"console" | "dom" | "focus" | "frame" | "result" | "wait" | "webkit"}.js`;

export function assetPath(name: Asset): string {
  // The build puts every chunk directly in dist/.
  const folder = import.meta.url.endsWith(".ts") ? "../../dist/" : "./";
  return fileURLToPath(new URL(folder + name, import.meta.url));
}

const texts = new Map<Asset, string>();

export function assetText(name: Asset): string {
  let text = texts.get(name);
  if (text === undefined) texts.set(name, text = Deno.readTextFileSync(assetPath(name)));
  return text;
}

/** The CSS in an asset that was built as a style sheet. */
export async function assetStyle(name: Asset): Promise<string> {
  const { default: css }: { default: string } = await import(pathToFileURL(assetPath(name)).href);
  return css;
}
