/** Finds the specs in a file: itself if it is a script, else its tests. */
import { explain } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import { STDIN_ID } from "../../evidence/file_evidence.ts";
import { bundleFor } from "../../spec/bundle_for.ts";
import { userPositions } from "../../spec/error_record.ts";
import type { SpecSource } from "../find_specs.ts";
import type { LoadedFile, PlannedSpec } from "./job.ts";
import type { ModulePool } from "./module_pool.ts";

const IMPORTS_TEST = /\bimport\s*(\{[^}]*)?\btest\b/;
const DENO_TEST = /\bDeno\s*\.\s*test(\.\w+)?\s*\(/;
const HEAD = /^(?:\s+|```.*\n|\/\/.*\n|\/\*[^]*?\*\/|import\b[^"']*["'][^"'\n]*["'];?)*/;

/** Whether it is worth loading the file without a tab to find out. Most scripts are spared that. */
function mayDeclareTests(text: string): boolean {
  return DENO_TEST.test(text) || /\b(import|require)\b/.test(text) &&
      /test|describe|\(\s*\{[^{}]*\}[\s\w,]*\)\s*=>|["'`],\s*(async\s*)?\(/i.test(text);
}

/** Waits only until the imports have arrived, so that a script's early work can still begin. */
function importsTestFirst(source: SpecSource): Promise<boolean> {
  return new Promise((resolve) => {
    source.load((soFar) => {
      const rest = soFar.replace(HEAD, "");
      const mayGoOn = ["import", "Deno.test"].some((word) => word.startsWith(rest)) || /^(import\b|\/|`)/.test(rest);
      const declares = IMPORTS_TEST.test(soFar) || rest.startsWith("Deno.test");
      if (declares || !mayGoOn) resolve(declares);
    }).then(() => resolve(false), () => resolve(false));
  });
}

/** A file that cannot be read or bundled counts as a script, and then fails as one. */
export async function loadFile(
  source: SpecSource,
  { settings, signal }: Pick<ModulePool, "settings" | "signal">,
  isWanted?: (text: string) => boolean,
): Promise<LoadedFile | undefined> {
  try {
    const bytes = await source.load();
    if (isWanted?.(decodeText(bytes)) !== false) {
      return { bytes, bundle: await bundleFor(source.id, bytes, settings, signal) };
    }
  } catch {
    return undefined;
  }
}

export async function discover(source: SpecSource, pool: ModulePool): Promise<PlannedSpec[]> {
  const whole: PlannedSpec = { id: source.id, source, repeat: 1 };
  if (source.id === STDIN_ID && !await importsTestFirst(source)) return [whole];
  const loaded = whole.loaded = await loadFile(source, pool, mayDeclareTests);
  if (!loaded || !(loaded.bundle.code.includes('builtin("tabspec")') || DENO_TEST.test(loaded.bundle.code))) {
    return [whole];
  }

  const process = pool.take(loaded.bundle);
  const loading = await process.loading;
  if (loading.kind === "module" && loading.tests.length) {
    pool.giveBack(process);
    return loading.tests.map((test) => {
      const line = userPositions(loaded.bundle, test.at).find(({ file }) => file === source.id)?.line;
      return { ...whole, id: [source.id, ...test.titles].join(" > "), test: { ...test, line } };
    });
  }
  pool.end(process);
  if (loading.kind === "failed") return [{ ...whole, failure: loading.error }];
  if (loading.kind === "script" || !(loading.usesTest || IMPORTS_TEST.test(decodeText(loaded.bytes)))) return [whole];
  const message = explain({
    message: `Cannot run ${source.id}: it declares no test`,
    next: 'Add one: test("title", async ({ page }) => …)',
  });
  return [{ ...whole, failure: { name: "Error", message } }];
}
