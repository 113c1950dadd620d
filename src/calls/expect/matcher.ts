/** How a retrying matcher is declared, and the one loop that they all run. */
import type * as z from "zod";
import { attemptWithin } from "../../base/progress.ts";
import { clip } from "../../base/text.ts";
import type { Probe, Probed } from "../../page/probes.ts";
import { NO_MATCH } from "../../page/protocol.ts";
import { FrameGoneError } from "../../tab/driver.ts";
import { Retry } from "../../tab/elements.ts";
import { locateIfThere } from "../../tab/freezing.ts";
import { legsOf } from "../../tab/target.ts";
import type { Arguments } from "../core/arguments.ts";
import { type Call, onTab } from "../core/call.ts";
import type { OnTab } from "../core/scope.ts";
import { render } from "./aria_render.ts";

export const VERB = "confirm";
/** They are reached through `expect` alone, which has a timeout of its own. */
export const ASSERTS = { effect: "asserts", verb: VERB, isInternal: true, defaultTimeout: "none" } as const;
const SHOWN_CHARS = 2000;
const SNAPSHOT_PATIENCE_MS = 300;

export type Matcher = (name: string, isNot: boolean) => Call<OnTab>;

export interface Look {
  /** Undefined when there is no element to judge, which fails with and without `.not`. */
  holds: boolean | undefined;
  received: string;
  /** The same, for a program. */
  actual?: unknown;
}

export interface Check {
  expected: string;
  /** One attempt. */
  look(): Promise<Look>;
}

export const NO_ELEMENT: Look = { holds: undefined, received: "no element" };

export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(clip(value, SHOWN_CHARS));
  if (Array.isArray(value)) return clip(`[${value.map(show).join(", ")}]`, SHOWN_CHARS);
  return clip(Deno.inspect(value, { depth: 6, breakLength: Infinity, compact: true }), SHOWN_CHARS);
}

/** Words the call's failure as an assertion's. @returns The lines to show below its first, for the caller to fill. */
export function announce({ notes, label, receiver: { kind } }: OnTab, name: string, isNot: boolean): string[] {
  const subject = kind === "locator" || kind === "handle" ? label : kind;
  const title = `expect(${subject}).${isNot ? "not." : ""}${name}() failed`;
  const details: string[] = [];
  const usual = `Cannot ${VERB} ${label}`.trim();
  notes.reword = (message) => [message.replace(usual, () => title), ...details].join("\n");
  return details;
}

/** What `probe` reads off the target: off all its elements, or off none or one. */
export async function read<Name extends Probe>(
  { tab, progress, target }: OnTab,
  which: "one" | "all",
  probe: Name,
  ...args: (string | undefined)[]
): Promise<{ frameId: string; values: Probed<Name>[] }> {
  const at = await locateIfThere(tab, progress, { ...target, strict: true });
  if (!at) return { frameId: target.frameId, values: [] };
  const { frameId, query } = at;
  try {
    const values = await tab.elements.once(progress, frameId, "probe", query, which, probe, args);
    if (!values.length) {
      const diagnose = (later: typeof progress) => tab.elements.once(later, frameId, "diagnose", query);
      progress.obstacle = { reason: NO_MATCH, diagnose };
    }
    return { frameId, values: values as Probed<Name>[] };
  } catch (error) {
    // A frame that we entered by selector may come back.
    throw error instanceof FrameGoneError && legsOf(target).length > 1 ? new Retry() : error;
  }
}

/** Of the element that was judged, with its content if that was the point. Without one, of its page. */
async function snapshotFor({ tab, target }: OnTab, name: string, actual: unknown): Promise<string | undefined> {
  // These are about no one element, or show a snapshot anyway.
  if (/Count$|Snapshot$/.test(name) || (Array.isArray(actual) && /Text$|Class$/.test(name))) return undefined;
  const isSeen = target.steps.length && actual !== undefined && actual !== "hidden";
  return await attemptWithin(SNAPSHOT_PATIENCE_MS, async (progress) => {
    const { frameId, query } = await tab.elements.locate(progress, target);
    const nodes = await tab.elements.once(progress, frameId, "outline", isSeen ? query : undefined, {});
    return render(nodes, isSeen && !/Text$/.test(name) ? 1 : Infinity).join("\n");
  });
}

export function matcher<P extends Record<string, z.ZodType>>(
  parameters: P,
  plan: (scope: OnTab, args: Arguments<P>, isNot: boolean) => Check | Promise<Check>,
): Matcher {
  return (name, isNot) =>
    onTab({
      ...ASSERTS,
      parameters,
      async run(scope, args) {
        const { tab, progress } = scope;
        const details = announce(scope, name, isNot);
        const { expected, look } = await progress.finishing(Promise.resolve(plan(scope, args, isNot)));
        const labelled = (label: string, text: string) => `${label}${text.startsWith("\n") ? "" : " "}${text}`;
        details.push(labelled(isNot ? "Expected: not" : "Expected:", expected));
        const given = args as Record<string, unknown>;
        const result = {
          name,
          pass: isNot,
          actual: undefined as unknown,
          expected: given.expected ?? given.value ?? given.count ?? expected,
        };
        scope.notes.matcherResult = async () => ({
          ...result,
          log: progress.lines,
          timeout: progress.signal.reason?.limitMs,
          ariaSnapshot: scope.syntax.isLenient ? await snapshotFor(scope, name, result.actual) : undefined,
        });
        return tab.elements.retry(progress, async () => {
          if (tab.overlays.all.length) await tab.overlays.clear(progress);
          const before = progress.obstacle;
          const { holds, received, actual } = await progress.finishing(look());
          result.actual = actual;
          if (holds === !isNot) return;
          details[1] = labelled("Received:", received);
          // A look that found no element has said so, and knows how to list the nearest.
          if (progress.obstacle === before || isNot && holds) {
            progress.obstacle = { reason: isNot && holds ? "it still matches" : "it does not match" };
          }
          throw new Retry();
        });
      },
    });
}
