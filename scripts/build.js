// Builds dist/. Plain JavaScript for Node, so that it works before anything else does.
//   --if-stale   do nothing when no source has changed since the last build
//   --clean      start from an empty folder and the locked dependencies, as for a release; not while a run is using it
import { Buffer } from "node:buffer";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { hash, isCurrent, publish, seal } from "./dist_folder.js";
import { launcherText } from "./launcher/launcher_text.js";
import { noticesFor } from "./notices.js";

/** The kinds are in bundle.js. */
const ENTRIES = [
  { source: "src/page/agent_entry.ts", output: "page_agent.js", kind: "page" },
  { source: "src/page/gate_entry.ts", output: "page_gate.js", kind: "page" },
  { source: "src/page/uncached_entry.ts", output: "page_uncached.js", kind: "page" },
  { source: "src/page/parked_pointer_entry.ts", output: "page_parked_pointer.js", kind: "page" },
  { source: "src/page/source_watch_entry.ts", output: "page_source_watch.js", kind: "page" },
  { source: "src/page/seed_entry.ts", output: "page_seed.js", kind: "page" },
  { source: "src/page/databases_entry.ts", output: "page_databases.js", kind: "page" },
  { source: "src/page/clock_entry.ts", output: "page_clock.js", kind: "page" },
  { source: "src/page/sockets_entry.ts", output: "page_sockets.js", kind: "page" },
  { source: "src/page/fixed_entry.ts", output: "page_fixed.js", kind: "page" },
  { source: "src/page/state_entry.ts", output: "page_state.js", kind: "page" },
  { source: "src/page/extract_entry.ts", output: "page_extract.js", kind: "page" },
  { source: "src/page/evaluate_entry.ts", output: "page_evaluate.js", kind: "page" },
  { source: "src/page/cmux/hook_entry.ts", output: "page_cmux_hook.js", kind: "page" },
  { source: "src/page/cmux/watch_entry.ts", output: "page_cmux_watch.js", kind: "page" },
  { source: "src/page/cmux/mend_entry.ts", output: "page_cmux_mend.js", kind: "page" },
  { source: "src/page/cmux/hold_entry.ts", output: "page_cmux_hold.js", kind: "page" },
  { source: "src/page/cmux/courier_entry.ts", output: "page_cmux_courier.js", kind: "page" },
  { source: "src/page/cmux/tools_entry.ts", output: "page_cmux_tools.js", kind: "page" },
  { source: "src/page/repl/resident_entry.ts", output: "repl_resident.js", kind: "page" },
  { source: "src/page/repl/probe_entry.ts", output: "repl_probe.js", kind: "page" },
  { source: "src/page/repl/start_entry.ts", output: "repl_start.js", kind: "page" },
  { source: "src/page/repl/frame_entry.ts", output: "repl_frame.js", kind: "page" },
  { source: "src/cmux_host/page/console_entry.ts", output: "host_console.js", kind: "page" },
  { source: "src/cmux_host/page/dom_entry.ts", output: "host_dom.js", kind: "page" },
  { source: "src/cmux_host/page/frame_entry.ts", output: "host_frame.js", kind: "page" },
  { source: "src/cmux_host/page/result_entry.ts", output: "host_result.js", kind: "page" },
  { source: "src/cmux_host/page/wait_entry.ts", output: "host_wait.js", kind: "page" },
  { source: "src/page/picker_entry.ts", output: "page_picker.js", kind: "page" },
  { source: "src/report/html/app/main.ts", output: "report_app.js", kind: "app" },
  { source: "src/report/html/styles/report.css", output: "report_style.js", kind: "style" },
  { source: "src/service/live/app/main.ts", output: "live_app.js", kind: "app" },
  { source: "src/service/live/styles/live.css", output: "live_style.js", kind: "style" },
  { source: "src/service/tools/app/client_entry.ts", output: "tool_client.js", kind: "app" },
  { source: "src/service/tools/app/form_entry.ts", output: "tool_form.js", kind: "app" },
  { source: "src/service/tools/app/shell_entry.ts", output: "tool_shell.js", kind: "app" },
  { source: "src/service/tools/app/form.css", output: "tool_style.js", kind: "style" },
  { source: "src/sandbox/child/main.ts", output: "sandbox.js", kind: "sandbox" },
  { source: "src/sandbox/child/expect/library_entry.ts", output: "sandbox_matchers.js", kind: "matchers" },
  { source: "src/suite_process/main.ts", output: "suite_process.js", kind: "node" },
  { source: "src/suite_process/loading/hooks_entry.ts", output: "suite_hooks.js", kind: "node" },
  { source: "src/cmux_host/page/focus_entry.ts", output: "host_focus.js", kind: "page" },
  { source: "src/cmux_host/webkit/page/entry.ts", output: "host_webkit.js", kind: "page" },
  { source: "src/cmux_host/page/agent_entry.ts", output: "host_repl_agent.js", kind: "page" },
  { source: "src/cmux_host/repl/api/entry.ts", output: "host_repl_api.js", kind: "page" },
  { source: "src/cmux_host/repl/worker/main.ts", output: "host_repl_worker.js", kind: "sandbox" },
  { source: "src/cmux_host/webkit/gjs/main.js", output: "webkit_engine.js", kind: "gjs" },
  { source: "src/runner/web_server/guard_entry.ts", output: "server_guard.js", kind: "cli" },
  { source: "src/runner/mod.ts", output: "runner.js", kind: "cli" },
  { source: "src/cli/warm_call_entry.ts", output: "warm_call.js", kind: "sandbox" },
  { source: "src/cli/main.ts", output: "cli.js", kind: "cli" },
];

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

function fingerprintSources() {
  const below = (folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name));
  const paths = ["package.json", "package-lock.json", ...below("src"), ...below("scripts")];
  const lines = paths.filter((path) => !path.endsWith("_test.ts")).sort().flatMap((path) => {
    const stat = statSync(join(root, path), { throwIfNoEntry: false });
    return stat?.isFile() ? [`${path} ${stat.size} ${stat.mtimeMs}`] : [];
  });
  return hash(lines.join("\n"));
}

async function configSchemaText(bundle) {
  const [{ text }] = await bundle(root, { source: "src/config/json_schema.ts", output: "x.js", kind: "build" });
  const { configJsonSchema } = await import(`data:text/javascript;base64,${Buffer.from(text).toString("base64")}`);
  return `${JSON.stringify(configJsonSchema(), null, 2)}\n`;
}

const { values: flags } = parseArgs({ options: { "if-stale": { type: "boolean" }, clean: { type: "boolean" } } });
if (flags.clean) {
  await (await import("./set_up.js")).installDependencies();
  rmSync(dist, { recursive: true, force: true });
}

// Taken first, so that an edit during the build makes it stale.
const sources = fingerprintSources();
if (!(flags["if-stale"] && isCurrent(dist, sources))) {
  const { bundle } = await import("./bundle.js");
  const libraryFiles = [];
  const results = await Promise.allSettled(
    ENTRIES.map((entry) => bundle(root, entry, (path) => libraryFiles.push(path))),
  );
  const files = results.flatMap((result) => result.value ?? []);

  for (const [index, { status, reason }] of results.entries()) {
    if (status === "fulfilled") continue;
    // esbuild has already printed the errors that it lists.
    console.error(`Cannot build dist/${ENTRIES[index].output}${reason.errors ? "" : `: ${reason.stack}`}`);
    process.exitCode = 1;
  }
  if (!process.exitCode) {
    files.push(
      { name: "tabspec.schema.json", text: await configSchemaText(bundle) },
      { name: "NOTICES.txt", text: noticesFor(libraryFiles) },
      // By which a background process knows that tabspec has changed under it.
      { name: "build_id.js", text: `export default "${hash(files.map(({ text }) => hash(text)).join())}";\n` },
      // Last, since bin/ takes it as the sign of a whole build.
      { name: "tabspec.js", text: launcherText() },
    );
  }
  for (const file of files) publish(dist, file);
  if (!process.exitCode) seal(dist, sources, files);
}
