// "tabspec/runner". The names are those of src/runner/mod.ts: `export *` would need dist/ before it could be built.
import { builtFile } from "./built_file.js";

export const {
  EnvironmentError,
  Gates,
  openTab,
  run,
  runScript,
  ScriptAbortError,
  ScriptError,
  ScriptTimeoutError,
  SpeculationHost,
  TabspecError,
  UsageError,
} = await import(builtFile("runner.js"));
