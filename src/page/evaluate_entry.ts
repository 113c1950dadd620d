/**
 * Runs a script's functions in the page's own world.
 *
 * It is installed before the page's scripts and then uses syntax only, so that replaced built-ins cannot break it.
 */
import { decodeValue, encodeValue, UncarriableError } from "../base/value_codec.ts";
import { offer, offered } from "./handover.ts";
import { answerAboutListeners } from "./listeners.ts";
import { BORROW_EVENT, CALL_BINDING, type EvaluationOptions, GIVE_EVENT, LEND_EVENT } from "./protocol.ts";

const { apply } = Reflect;
const { addEventListener } = EventTarget.prototype;
// A worker has no nodes.
const nodeType = self.Node && Object.getOwnPropertyDescriptor(Node.prototype, "nodeType")!.get!;
const { toString } = Object.prototype;
const NativePromise = Promise;
const lent: Record<number, Node[] | undefined> = Object.create(null);
/** The values of a script's handles. */
const held: Record<string, unknown> = Object.create(null);
/** The calls to a script's functions that wait for their answer. */
const calls: Record<string, [resolve: (value: unknown) => void, reject: (error: unknown) => void]> = Object.create(
  null,
);
const documentKey = `${performance.timeOrigin}`;
let callCount = 0;

function receive(event: Event): void {
  const elements = lent[(event as UIEvent).detail] ??= [];
  elements[elements.length] = offered(event);
}

function give(event: Event): void {
  offer(held[(event as CustomEvent<string>).detail] as Node, GIVE_EVENT);
}

function listen(): void {
  apply(addEventListener, self, [LEND_EVENT, receive, true]);
  apply(addEventListener, self, [BORROW_EVENT, give, true]);
}
listen();

function kindOf(value: object): "Window" | "Node" | undefined {
  if (apply(toString, value, []) === "[object Window]") return "Window";
  if (!("nodeType" in value)) return;
  try {
    apply(nodeType, value, []);
    return "Node";
  } catch {
    return;
  }
}

function refuseNodes(value: object, place: () => string): undefined {
  const kind = kindOf(value);
  if (kind) throw new UncarriableError(`${place()} is a ${kind === "Node" ? "DOM node" : "window"}`);
}

/** Playwright's specs often return a node or a function without meaning to, as in `() => parent.appendChild(child)`. */
function nameNodes(value: object): { type: string; value: unknown } | undefined {
  if (typeof value === "function") return { type: "name", value: undefined };
  const kind = kindOf(value);
  return kind && { type: "name", value: `ref: <${value === self.document ? "Document" : kind}>` };
}

function previewOf(value: unknown): string {
  if (typeof value === "symbol") return value.toString();
  if (typeof value !== "object" || value === null) return `${value}`;
  const name = apply(toString, value, []).slice("[object ".length, -1);
  if (name === "Error" || name === "RegExp" || name === "Date") return `${value}`;
  const size = /Array$/.test(name)
    ? (value as unknown[]).length
    : name === "Map" || name === "Set"
    ? (value as Set<0>).size
    : -1;
  return size < 0 ? name : `${name}(${size})`;
}

function hold(key: string, value: unknown): void {
  held[key] = value;
  // document.open() drops listeners.
  listen();
}

function holding(key: string, value: unknown): string {
  hold(key, value);
  const isNode = typeof value === "object" && !!value && kindOf(value) === "Node";
  return `,"held":${encodeValue({ isNode, preview: isNode ? "JSHandle@node" : previewOf(value) })}`;
}

/** A function that calls one of the script's. */
function callerOf(name: string): (...args: unknown[]) => Promise<unknown> {
  return (...args) =>
    new NativePromise((resolve, reject) => {
      const id = `${documentKey} ${callCount++}`;
      calls[id] = [resolve, reject];
      (self as unknown as Record<string, (payload: string) => void>)[CALL_BINDING]!(
        encodeValue({ name, id, args }, nameNodes, "arguments", "exact"),
      );
    });
}

function answer(id: string, hasFailed: boolean, value: unknown): void {
  calls[id]?.[hasFailed ? 1 : 0](value);
  delete calls[id];
}

function decodeArguments(encodedArgs: string, elements: Node[] = [], onStale?: () => void): unknown[] {
  return decodeValue(encodedArgs, (type, key) => {
    if (type === "element") return elements[key as number];
    if (type === "callback") return callerOf(key as string);
    return (key as string) in held ? held[key as string] : onStale?.();
  }) as unknown[];
}

/** @returns An `Evaluation` as JSON. */
async function evaluate(
  fn: (...args: unknown[]) => unknown,
  encodedArgs: string,
  options: EvaluationOptions,
): Promise<string> {
  const elements = lent[options.token] ?? [];
  delete lent[options.token];
  if (elements.length !== options.elementCount) {
    // document.open() drops listeners.
    listen();
    return '{"kind":"notLent"}';
  }

  let isStale = false;
  const args = decodeArguments(encodedArgs, elements, () => void (isStale = true));
  if (isStale) return '{"kind":"stale"}';
  let result: unknown;
  try {
    result = await apply(fn, undefined, args);
  } catch (thrown) {
    const error = thrown as Partial<Error> | undefined;
    const isError = typeof error?.message === "string";
    return encodeValue({
      kind: "threw",
      name: isError ? `${error.name}` : "",
      message: isError ? error.message : describe(thrown),
    });
  }
  if (options.onlyTruthy && !result) return '{"kind":"falsy"}';
  const handle = options.holdAs ? holding(options.holdAs, result) : "";
  if (handle && !options.onlyTruthy) return `{"kind":"value","value":null${handle}}`;
  try {
    const value = options.isExact
      ? encodeValue(result, nameNodes, "result", "exact")
      : encodeValue(result, refuseNodes, "result");
    return `{"kind":"value","value":${value}${handle}}`;
  } catch (error) {
    // A wait is content with any truthy value, such as an element.
    if (options.onlyTruthy) return `{"kind":"value","value":true${handle}}`;
    return encodeValue({ kind: "uncarriable", message: `${(error as Error).message}` });
  }
}

function describe(thrown: unknown): string {
  try {
    return typeof thrown === "string" ? thrown : encodeValue(thrown);
  } catch {
    return "a value that is not an error";
  }
}

export default Object.assign(evaluate, {
  hold,
  release: (key: string) => void delete held[key],
  callerOf,
  answer,
  decodeArguments,
  answerAboutListeners,
});
