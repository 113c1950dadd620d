/** How a call of the script API is declared: its arguments, its time, and what it does. */
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import { suggest } from "../base/suggest.ts";
import type { Json } from "../base/value_codec.ts";
import type { Workspace } from "../base/workspace.ts";
import type { Gates, Policy } from "../evidence/gates.ts";
import type { Recorder } from "../evidence/recorder.ts";
import type { EarlyReads } from "../evidence/speculation/early_reads.ts";
import type { SpecNetwork } from "../network/spec_network.ts";
import type { Receiver } from "../sandbox/messages.ts";
import type { Tab } from "../tab/tab.ts";
import type { Target } from "../tab/target.ts";
import type { RefUse } from "./ref_uses.ts";
import type { Remotes } from "./remotes.ts";
import type { Tools } from "./tool_calls.ts";

/** What the calls of one spec share. */
export interface SpecContext {
  /** A module's `page` is Playwright's. */
  form: "script" | "module";
  workspace: Workspace;
  recorder: Recorder;
  remotes: Remotes;
  gates: Gates;
  approvals: Readonly<Record<string, Policy>>;
  earlyReads: EarlyReads;
  network: SpecNetwork;
  tools?: Tools;
  /** While it is set, each use of a ref costs a round trip more. */
  onRefUse?(use: RefUse): void;
  screenshotDir: string | undefined;
  /** Where `toHaveScreenshot` keeps its baselines, and how it treats them. */
  baselines: {
    folder: string | undefined;
    driver: string;
    update: boolean;
    tolerance: { threshold?: number; maxDiffPixels?: number; maxDiffPixelRatio?: number };
  };
  browserVersion: string;
  actionTimeoutMs: number;
  /** Added by the bridge, anew for each call. */
  notes?: CallNotes;
}

/** What a call leaves for the bridge while it runs. */
export interface CallNotes {
  /** The step to which the calls inside this one belong. */
  step?: number;
  /** Has the last word on the message of its failure, even if that was for lack of time. */
  reword?(message: string): string;
}

export interface CallContext extends SpecContext {
  progress: Progress;
  /** The step that this call is. */
  step: number | undefined;
  /** Resolves when the script awaits the call. */
  awaited: Promise<void>;
  /** `page` speaks puppeteer's dialect where the two differ. */
  dialect: "tab" | "page";
  /** It is made on a module's `page`, or on something reached through that. */
  isPlaywright: boolean;
  receiver: Receiver;
  receiverKind: Receiver["kind"];
  /** How messages name the target. */
  label: string;
  tab: Tab;
  frameId: string;
  /** The element that the call is about. Without steps, the frame's document. */
  target: Target;
  /** The id of the response or download that the call is made on. */
  objectId: number;
}

/**
 * - `action`: changes the page, within the action timeout.
 * - `read`: does not, within the action timeout.
 * - `long action` and `wait`: the same two, with all the time that the spec has left.
 */
export type CallKind = "action" | "read" | "long action" | "wait";

type Parameters = Record<string, z.ZodType>;
export type Arguments<P extends Parameters> = {
  [Key in keyof P as Key extends `...${infer Name}` ? Name : Key]: z.output<P[Key]>;
};

export interface Call {
  kind: CallKind;
  /** Completes "Cannot …". The target, or else a first argument that is a string or a pattern, is named after it. */
  verb: string;
  /** In order. A name that starts with `...` takes the rest. */
  parameters: Parameters;
  /** Puts arguments that came in another common shape into this one. */
  rearrange?(args: unknown[]): unknown[];
  isStep?: false;
  /** It changes something other than the page, such as cookies or a file. */
  writes?: true;
  /** Takes credentials out of an argument or the result, for the record. */
  conceal?(recorded: Json): Json;
  run(context: CallContext, args: Record<string, unknown>): unknown;
}

export function call<P extends Parameters>(
  kind: CallKind,
  verb: string,
  parameters: P,
  run: (context: CallContext, args: Arguments<P>) => unknown,
): Call {
  return { kind, verb, parameters, run: run as Call["run"] };
}

export function writing(base: Call): Call {
  return { ...base, writes: true };
}

function describeIssue(name: string, schema: z.ZodType, issue: z.core.$ZodIssue): string {
  const place = [name, ...issue.path].join(".");
  if (issue.code !== "unrecognized_keys") {
    return `${place} is wrong (${issue.message.replace(/^Invalid (input|option): /, "")})`;
  }
  const inner = schema instanceof z.ZodPrefault ? schema.unwrap() : schema;
  const known = inner instanceof z.ZodObject && !issue.path.length ? Object.keys(inner.shape) : [];
  const meant = suggest(issue.keys[0]!, known);
  const hint = meant ? `; did you mean "${meant}"?` : known.length ? `; it takes ${known.join(", ")}` : "";
  return `${place} has no "${issue.keys[0]}"${hint}`;
}

/** Checks and names a call's arguments. */
export function parseArguments(
  name: string,
  parameters: Parameters,
  args: unknown[],
): Record<string, unknown> {
  const entries = Object.entries(parameters);
  const refuse = (reason: string) => {
    const names = entries.map(([key, schema]) => schema.safeParse(undefined).success ? `${key}?` : key);
    return new TabspecError(`Cannot call ${name}: ${reason}`, { next: `Call it as ${name}(${names.join(", ")})` });
  };
  const hasRest = entries.at(-1)?.[0].startsWith("...");
  if (!hasRest && args.slice(entries.length).some((extra) => extra !== undefined)) {
    throw refuse("it has too many arguments");
  }

  const named: Record<string, unknown> = {};
  for (const [index, [key, schema]] of entries.entries()) {
    const bare = key.replace("...", "");
    const result = schema.safeParse(bare === key ? args[index] : args.slice(index));
    if (!result.success) {
      throw refuse(
        args[index] === undefined ? `${bare} is missing` : describeIssue(bare, schema, result.error.issues[0]!),
      );
    }
    named[bare] = result.data;
  }
  return named;
}
