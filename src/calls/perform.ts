/** Takes one call of a script from its arguments to its recorded result. */
import { type SourcePosition, TabspecError } from "../base/errors.ts";
import { Progress } from "../base/progress.ts";
import type { Json } from "../base/value_codec.ts";
import type { Receiver } from "../sandbox/messages.ts";
import { ScriptFunction } from "../tab/page_function.ts";
import type { Tab } from "../tab/tab.ts";
import { type Call, parseArguments, type SpecContext } from "./definition.ts";
import { explainFailure } from "./failure.ts";
import { narrow, placeOf } from "./locators.ts";
import { selector } from "./parameters.ts";
import { ScriptObject } from "./receivers.ts";
import { watchRefs } from "./ref_uses.ts";
import { Typing } from "./typing.ts";
import { memberOf } from "./vocabulary.ts";

export interface CallRequest {
  receiver: Receiver;
  member: string;
  args: unknown[];
  position: SourcePosition | undefined;
  awaited: Promise<void>;
  /** Aborted when the script ends or runs out of time. */
  signal: AbortSignal;
}

/** Readers that mean the whole page when they are given no selector. */
const DEFAULT_SELECTORS: Record<string, string> = { text: "body", html: "html" };
const WITHOUT_TAB = new Set<Receiver["kind"]>([
  "global",
  "browser",
  "response",
  "download",
  "route",
  "context",
  "request",
]);

function nameOf({ receiver: { kind }, member }: CallRequest): string {
  if (member === "internal.use") return "test.use";
  return kind === "global" ? member : `${kind}.${member}`;
}

function dialectOf(receiver: Receiver): "tab" | "page" {
  if (receiver.kind === "locator") return dialectOf(receiver.base);
  return receiver.kind === "tab" ? "tab" : "page";
}

function startProgress(
  { kind }: Call,
  { receiver, member, signal }: CallRequest,
  options: unknown,
  { actionTimeoutMs, remotes: { settings } }: SpecContext,
  tab: Tab,
): Progress {
  const { timeout, timeoutMs } = (options ?? {}) as { timeout?: number; timeoutMs?: number };
  const asked = timeout ?? timeoutMs ?? (receiver.kind === "locator" ? receiver.timeout : undefined);
  if (asked !== undefined) return new Progress(signal, asked || undefined);
  const preset = settings.timeoutFor(receiver, tab, member);
  if (preset !== undefined) return new Progress(signal, preset || undefined);
  return new Progress(signal, kind === "action" || kind === "read" ? actionTimeoutMs || undefined : undefined, true);
}

/** A call that takes any number of values may still end with `{ timeout }`. */
function splitTrailingTime({ parameters }: Call, args: unknown[]): [unknown[], unknown] {
  const last = args.at(-1);
  const isVariadic = "...values" in parameters || "...paths" in parameters;
  const keys = typeof last === "object" && last !== null && !Array.isArray(last) ? Object.keys(last) : [];
  const isTime = keys.length === 1 && /^timeout(Ms)?$/.test(keys[0]!) && Object.values(last!)[0] >= 0;
  return isVariadic && isTime ? [args.slice(0, -1), last] : [args, undefined];
}

/** @returns The result, in the form for the script. @throws {TabspecError} */
export async function performCall(spec: SpecContext, request: CallRequest): Promise<Json> {
  const { remotes, recorder, gates } = spec;
  const { receiver, member } = request;
  const name = nameOf(request);
  const found = memberOf(receiver, member);
  if (!found) throw new TabspecError(`Cannot call ${name}: there is no such call`);
  const { call, takesSelector } = found;

  const forRecord = (value: unknown) =>
    call.conceal && recorder.redactor.byDefault ? call.conceal(remotes.forRecord(value)) : remotes.forRecord(value);
  const on = remotes.describe(receiver);
  const isAction = call.kind.endsWith("action");
  const step = call.isStep === false ? undefined : recorder.beginStep({
    call: name,
    on,
    args: request.args.map(forRecord),
    position: request.position,
    isAction,
  });

  using cleanup = new DisposableStack();
  let progress = cleanup.use(new Progress());
  let title = `call ${name}`;
  let tab: Tab | undefined;
  let typing: Typing | undefined;
  try {
    // Without an await unless there is a gate, so that calls begin in the order made.
    const admitted = gates.isEmpty ? request.args : await gates.admit({ name, args: request.args });
    const [given, trailingTime] = splitTrailingTime(call, call.rearrange?.(admitted) ?? admitted);
    typing = Typing.of(recorder, step?.index, member, given.slice(takesSelector ? 1 : 0));
    const chosen = takesSelector ? given[0] ?? DEFAULT_SELECTORS[member] : undefined;
    const args = takesSelector
      ? parseArguments(name, { selector, ...call.parameters }, [chosen, ...given.slice(1)])
      : parseArguments(name, call.parameters, given);

    const subject = takesSelector
      ? chosen
      : receiver.kind === "handle" || receiver.kind === "locator" || "id" in receiver
      ? undefined
      : given[0];
    const isWorthNaming = typeof subject === "string" ||
      [RegExp, ScriptFunction, ScriptObject].some((kind) => subject instanceof kind);
    const label = isWorthNaming ? [remotes.show(subject), on].filter(Boolean).join(" in ") : on ?? "";
    title = `${call.verb} ${label}`.trim();

    const place = member === "dispose" ? placeOf(remotes, { kind: "global" }) : placeOf(remotes, receiver);
    tab = WITHOUT_TAB.has(receiver.kind) ? undefined : place.tab;
    progress = cleanup.use(startProgress(call, request, args.options ?? trailingTime, spec, place.tab));
    if (tab && member !== "close") {
      const { closed } = tab;
      closed.throwIfAborted();
      const abort = () => progress.abort(closed.reason);
      closed.addEventListener("abort", abort);
      cleanup.defer(() => closed.removeEventListener("abort", abort));
    }
    if (receiver.playwright && tab === remotes.tabs[0] && remotes.settings.isClosed && member !== "close") {
      throw new TabspecError("the page has been closed");
    }
    // Something that is on its way to the browser, such as the answer for a dialog, must get there first.
    if (remotes.settings.pending && call.kind !== "wait") await progress.race(remotes.settings.pending);
    if (isAction) place.tab.clock.beginAction();

    const target = takesSelector ? narrow(remotes, place, args.selector as string | ScriptObject) : place.target;
    watchRefs(spec, request, place.tab, progress);
    typing?.watch(place.tab, target, progress);
    const done = await progress.race(Promise.resolve(call.run({
      ...spec,
      progress,
      step: step?.index,
      awaited: request.awaited,
      dialect: dialectOf(receiver),
      isPlaywright: place.isPlaywright,
      receiver,
      receiverKind: receiver.kind,
      label,
      tab: place.tab,
      frameId: place.target.frameId,
      target,
      objectId: "id" in receiver ? receiver.id : -1,
    }, args))).catch((error) => {
      // A popup's button that closes the popup has done its job.
      if (!(progress.isInputSent && tab?.closed.aborted && !tab.hasCrashed)) throw error;
    });
    const result = gates.isEmpty ? done : await gates.review({ name, args: admitted }, done);
    step?.end({ result: forRecord(result ?? null), matches: progress.matches });
    return remotes.forScript(result, receiver);
  } catch (error) {
    // A dying browser fails the call a moment before it says why.
    await Promise.resolve();
    const [failure] = await Promise.all([
      explainFailure(title, tab?.closed.aborted ? tab.closed.reason : error, progress, tab),
      typing?.failed(
        [on, ...request.args.filter((arg) => arg !== typing?.text).map((arg) => remotes.show(arg))].join(" "),
      ),
    ]);
    step?.end({ error: failure.message, matches: progress.matches });
    throw failure;
  }
}
