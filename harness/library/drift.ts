/** Compiles only while `types/runner/` says what the source does. `npm run check` compiles it. */
import type * as Real from "../../src/runner/mod.ts";
import type * as Declared from "../../types/runner/index.d.ts";

/** An error here names the members that only one side has. */
type None<Names extends never> = Names;
type Unshared<A, B> = Exclude<keyof A, keyof B> | Exclude<keyof B, keyof A>;
type Fits<Given extends Wanted, Wanted> = Given;
type ConfigOf<Options extends { config?: unknown }> = Omit<NonNullable<Options["config"]>, "$schema">;

export type Names = None<
  | Unshared<typeof Real, typeof Declared>
  | Unshared<Real.LibraryRunOptions, Declared.LibraryRunOptions>
  | Unshared<Real.OpenTabOptions, Declared.OpenTabOptions>
  | Unshared<Real.RunScriptOptions, Declared.RunScriptOptions>
  | Unshared<ConfigOf<Real.LibraryRunOptions>, Declared.RunConfig>
  | Unshared<ConfigOf<Real.OpenTabOptions>, Declared.TabConfig>
  | Unshared<Real.AgentTab, Declared.AgentTab>
  | Unshared<Real.ScriptResult, Declared.ScriptResult>
  | Unshared<Real.ScriptError, Declared.ScriptError>
  | Unshared<Real.SpeculationHost, Declared.SpeculationHost>
  | Unshared<Real.RunRecord, Declared.RunRecord>
  | Unshared<Real.SpecRecord, Declared.SpecRecord>
>;

export type Given = [
  Fits<Declared.RunConfig, ConfigOf<Real.LibraryRunOptions>>,
  Fits<Declared.RunScriptOptions, Real.RunScriptOptions>,
  Fits<Declared.GateOptions, Real.GateOptions>,
  Fits<Declared.LifecycleHandlers, Real.LifecycleHandlers>,
];

export type Returned = [
  Fits<Real.AgentTab, Declared.AgentTab>,
  Fits<Real.ScriptError, Declared.ScriptError>,
  Fits<Real.RunEvent, Declared.RunEvent>,
  Fits<Real.SpeculationHost, Declared.SpeculationHost>,
];
