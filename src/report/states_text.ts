/** A stored spec's steps and page states, for the terminal. */
import { UsageError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import type { SpecRecord, StateRef, StepRecord } from "../evidence/record.ts";
import { readStoredState } from "../evidence/states/read_stored.ts";
import { indent, inertLine } from "./terminal.ts";

const CALL_CHARS = 160;

function lineOf({ index, call, on, args, error, line }: StepRecord): string {
  const written = `${call}(${args.map((arg) => JSON.stringify(arg)).join(", ")})${on ? ` on ${on}` : ""}`;
  const remarks = [line && `line ${line}`, error !== undefined && "failed"].filter(Boolean).join(", ");
  return inertLine(`${index} ${clip(written, CALL_CHARS)}${remarks && `  (${remarks})`}`);
}

async function describeState(folder: string, spec: SpecRecord, title: string, ref: StateRef): Promise<string> {
  const state = await readStoredState(folder, spec, ref);
  if ("leftOut" in state) return `${title}: left out, since ${inertLine(state.leftOut)}`;
  return `${title}: ${inertLine(state.document.url)}\n${indent(state.ariaSnapshot || "(an empty page)", 2)}`;
}

export async function describeSteps(folder: string, spec: SpecRecord): Promise<string> {
  const { id, status, steps, error } = spec;
  return [
    `${inertLine(id)}: ${status}`,
    ...steps.map((step) => `${step.snapshots ? "*" : " "} ${lineOf(step)}`),
    ...steps.some(({ snapshots }) => snapshots) ? ["* has page states, which --step <n> prints"] : [],
    ...error ? ["Error:", indent(error.message, 2)] : [],
    ...error?.state ? [await describeState(folder, spec, "At the failure", error.state)] : [],
    // A page that is too large for a state still has the snapshot of its failure.
    ...error?.ariaSnapshot && !(error.state && "state" in error.state)
      ? [`Page: ${inertLine(error.url ?? "")}`, indent(error.ariaSnapshot, 2)]
      : [],
  ].join("\n");
}

/** A step without states of its own lies between those of its neighbours. @throws {UsageError} */
export async function describeStep(folder: string, spec: SpecRecord, step: StepRecord): Promise<string> {
  const traced = spec.steps.filter(({ snapshots }) => snapshots);
  if (!traced.length) {
    throw new UsageError(`Cannot show step ${step.index}: the spec's steps have no page states`, {
      next: "Run it again with --trace on",
    });
  }
  const [earlier, later] = [
    traced.findLast(({ index }) => index < step.index),
    traced.find(({ index }) => index > step.index),
  ];
  const states: [string, StateRef | undefined][] = step.snapshots
    ? [["Before", step.snapshots.before], ["After", step.snapshots.after]]
    : [
      [`Before (as step ${earlier?.index} left it)`, earlier?.snapshots?.after],
      [`After (as step ${later?.index} found it)`, later?.snapshots?.before],
    ];
  const described = states.flatMap(([title, ref]) => ref ? [describeState(folder, spec, title, ref)] : []);
  const log = step.log ? ["  Call log:", ...step.log.map((line) => `    - ${inertLine(line)}`)] : [];
  return [lineOf(step), ...step.error ? [indent(step.error, 2)] : [], ...log, ...await Promise.all(described)]
    .join("\n");
}
