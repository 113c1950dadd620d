/** The flags of `tabspec bench`, checked before anything starts. */
import { dirname, resolve } from "node:path";
import { messageOf, UsageError } from "../base/errors.ts";
import { statOf } from "../base/stat_of.ts";
import { suggest } from "../base/suggest.ts";
import { quote } from "../base/text.ts";
import { BACKEND_NAMES } from "../bench/contenders.ts";
import { OPERATION_NAMES } from "../bench/operations.ts";
import type { BenchRequest } from "../bench/request.ts";
import { readResult } from "../bench/result.ts";
import { DEFAULT_SAMPLES } from "../bench/session.ts";
import { ROWS } from "../config/table.ts";
import { driverOfSetting } from "../drivers/backends.ts";
import { parseFlags } from "./flags.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

const MAX_SAMPLES = 10_000;

/** A driver's flags say which browser is timed. The others are about specs. */
const ONLY_FOR_SPECS = ROWS.filter(([key]) => !driverOfSetting(key)).map(([, { flag }]) => flag?.name);

export const COMMAND = {
  usage: "bench [paths…] [flags]",
  summary: "Times each available backend on built-in operations, or on the specs in paths, and checks every result.\n" +
    `Operations: ${OPERATION_NAMES.join(", ")}.`,
  example: "tabspec bench --backend shell --operation click,fill --baseline bench.json",
  flags: {
    backend: { value: "<names>", repeatable: true, help: `Only these: ${BACKEND_NAMES.join(", ")}` },
    operation: { value: "<names>", repeatable: true, help: "Only these operations" },
    samples: {
      value: "<n>",
      help: `Samples of each (default ${DEFAULT_SAMPLES.quick}; ${DEFAULT_SAMPLES.slow} of slow operations and specs)`,
    },
    json: { help: "Print JSON, and send the table to standard error" },
    save: { value: "<file>", help: "Write the JSON to this file" },
    chart: { value: "<file.svg>", help: "Write a chart to this file" },
    baseline: { value: "<file>", help: "Compare with this saved result, and fail on a regression" },
    ...settingFlags("bench"),
  },
} as const;

function choose<Name extends string>(flag: string, given: string[] | undefined, names: readonly Name[]) {
  const chosen = given?.flatMap((list) => list.split(",")).map((name) => name.trim());
  const unknown = chosen?.find((name) => !names.includes(name as Name));
  if (unknown === undefined) return chosen && names.filter((name) => chosen.includes(name));
  const meant = suggest(unknown, [...names]);
  throw new UsageError(`Unknown ${flag} ${quote(unknown)}`, {
    next: `${meant ? `Did you mean ${meant}? ` : ""}The ${flag}s are ${names.join(", ")}`,
  });
}

function toCount(given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  if (/^[1-9]\d*$/.test(given) && Number(given) <= MAX_SAMPLES) return Number(given);
  throw new UsageError(`Invalid value ${quote(given)} for --samples`, {
    next: `Give a whole number from 1 to ${MAX_SAMPLES}`,
  });
}

/** Now, rather than after all the measuring. */
function prepareOutput(flag: string, path: string | undefined): void {
  if (path === undefined) return;
  try {
    if (statOf(resolve(path))?.isDirectory) throw new Error("it is a folder");
    Deno.mkdirSync(dirname(resolve(path)), { recursive: true });
  } catch (error) {
    throw new UsageError(`Cannot write ${quote(path)}: ${messageOf(error)}`, { next: `Give --${flag} another file` });
  }
}

/** @throws {UsageError} */
export function parseRequest(args: string[]): BenchRequest {
  const { flags, positionals: paths } = parseFlags(COMMAND, args);
  const { backend, operation, samples, json, save, chart, baseline, ...usual } = flags;
  const stray = !paths.length && Object.keys(usual).find((name) => ONLY_FOR_SPECS.includes(name));
  if (stray) {
    throw new UsageError(
      `Cannot use --${stray} without specs: the built-in operations have their own pages and settings`,
      {
        next: "Name the specs to time, as in: tabspec bench specs",
      },
    );
  }
  if (paths.length && operation) {
    throw new UsageError("Cannot use --operation with specs: they are timed in place of the operations", {
      next: "Leave out one of them",
    });
  }
  if (chart !== undefined && !/\.svg$/i.test(chart)) {
    throw new UsageError(`Cannot write the chart to ${quote(chart)}: it is an SVG`, { next: "End the name in .svg" });
  }
  const files = [save, chart, baseline].flatMap((path) => path === undefined ? [] : [resolve(path)]);
  if (new Set(files).size < files.length) {
    throw new UsageError("Cannot use one file for two of --save, --chart and --baseline: one would replace the other", {
      next: "Give each its own file",
    });
  }
  const request = {
    paths,
    backends: choose("backend", backend, BACKEND_NAMES),
    operations: choose("operation", operation, OPERATION_NAMES) ?? OPERATION_NAMES,
    samples: toCount(samples),
    isJson: !!json,
    save,
    chart,
    baseline: baseline === undefined ? undefined : readResult(baseline),
    config: toConfig(usual),
  };
  prepareOutput("save", save);
  prepareOutput("chart", chart);
  return request;
}
