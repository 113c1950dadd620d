/**
 * Runs a script's functions in the page's own world.
 *
 * It is installed before the page's scripts and then uses syntax only, so that replaced built-ins cannot break it.
 */
import { decodeValue, encodeValue, UncarriableError } from "../base/value_codec.ts";
import { LEND_EVENT } from "./protocol.ts";

const { apply } = Reflect;
const { addEventListener } = EventTarget.prototype;
const { composedPath } = Event.prototype;
const nodeType = Object.getOwnPropertyDescriptor(Node.prototype, "nodeType")!.get!;
const { toString } = Object.prototype;
const lent: Record<string, EventTarget[] | undefined> = Object.create(null);

function receive(event: Event): void {
  const elements = lent[(event as CustomEvent<string>).detail] ??= [];
  elements[elements.length] = apply(composedPath, event, [])[0]!;
}

function listen(): void {
  apply(addEventListener, self, [LEND_EVENT, receive, true]);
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
  return kind && { type: "name", value: `ref: <${kind}>` };
}

/** @returns An `Evaluation` as JSON. */
export default async function evaluate(
  fn: (...args: unknown[]) => unknown,
  encodedArgs: string,
  options: { token: string; elementCount: number; onlyTruthy: boolean; namesNodes?: boolean },
): Promise<string> {
  const elements = lent[options.token] ?? [];
  delete lent[options.token];
  if (elements.length !== options.elementCount) {
    // document.open() drops listeners.
    listen();
    return '{"kind":"notLent"}';
  }

  let result: unknown;
  try {
    result = await apply(fn, undefined, decodeValue(encodedArgs, (_, index) => elements[index as number]) as unknown[]);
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
  try {
    return `{"kind":"value","value":${encodeValue(result, options.namesNodes ? nameNodes : refuseNodes, "result")}}`;
  } catch (error) {
    // A wait is content with any truthy value, such as an element.
    if (options.onlyTruthy) return '{"kind":"value","value":true}';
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
