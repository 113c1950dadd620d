/** What `tabspec test` is asked to do. */
import type { Settings } from "../config/settings.ts";
import type { Overrides } from "../protocol/suite.ts";

export interface SuiteOptions {
  /** Ours, from `tabspec.json` and the flags. Each project's are laid over them. */
  settings: Settings;
  /** A file, or a folder that may have one. */
  config?: string;
  overrides: Overrides;
  projects: string[];
  /** Arguments that follow `--project`. Each is a project if there is one of that name, and otherwise a filter. */
  projectsOrFilters: string[];
  filters: string[];
  grep?: string;
  grepInvert?: string;
  /** The commit against which files count as changed. */
  onlyChanged?: string;
  lastFailed?: boolean;
  withoutDependencies: boolean;
  passWithNoTests?: boolean;
  argv: string[];
  signal: AbortSignal;
  /** Gets what a person should know, and is no error. */
  say(text: string): void;
}
