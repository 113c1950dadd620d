import type { Config } from "../config/config.ts";
import type { OperationName } from "./operations.ts";
import type { BenchResult } from "./result.ts";

export interface BenchRequest {
  paths: string[];
  /** Undefined for those available. */
  backends?: string[];
  operations: readonly OperationName[];
  samples?: number;
  isJson: boolean;
  save?: string;
  chart?: string;
  baseline?: BenchResult;
  config: Config;
}
