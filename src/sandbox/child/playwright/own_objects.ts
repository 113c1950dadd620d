/** The objects that only Playwright's dialect has, by the sort under which the host hands them. */
import type { Dialog } from "../../../page/dialog_policy.ts";
import type { ReceiverOf } from "../../../protocol/objects.ts";
import { nodeBuiltin } from "../node_builtins.ts";
import { toBuffer } from "../host.ts";
import type { Members, Method, RemoteOf, ScriptObjects } from "../objects.ts";
import { closedObject } from "../unknown_member.ts";
import { dialect, emitterMembers, objectEvents } from "./emitters.ts";
import { contextObject, disposable, pageObject, workerObject } from "./pages.ts";
import { socketRouteObject } from "./socket_routes.ts";

type Scripted = Record<string, Method>;

function valueObject(
  objects: ScriptObjects,
  facts: { id: number; tab: number; preview: string; known?: { value: unknown } },
) {
  const { id, tab, preview, known } = facts;
  return objects.make({ kind: "value", id, tab, dialect }, {
    asElement: () => null,
    toString: () => preview,
    ...known && { jsonValue: () => Promise.resolve(known.value) },
  });
}

function messageObject(objects: ScriptObjects, facts: Members & { page: Scripted; frameId?: string }) {
  const { type, text, args, location, at, page, frameId } = facts;
  const home = objects.states.values().find(({ workers }) => workers?.some(({ id }) => id === frameId));
  const worker = home ? workerObject(objects, home.tab, frameId!) : null;
  return closedObject(
    "message",
    {
      ...{ type: () => type, text: () => text, location: () => location, timestamp: () => at, page: () => page },
      ...{ worker: () => worker, toString: () => text },
      args() {
        if (args) return args;
        throw new Error("Cannot call message.args(): cmux tells only a message's text\nNext: Use message.text()");
      },
    },
    {},
    () => ({ type, text }),
  );
}

function socketObject(objects: ScriptObjects, { id, url }: { id: string; url: string }) {
  const events = ["framesent", "framereceived", "socketerror", "close"];
  let isClosed = false;
  const socket: object = closedObject("webSocket", {
    ...objectEvents(objects, "webSocket", id, events, () => socket),
    url: () => url,
    isClosed: () => isClosed,
  });
  const listeners = objects.listenersOf({ kind: "object", id }, dialect);
  listeners.add("close", () => isClosed = true, true);
  listeners.shape = (event, value) =>
    event === "close" ? socket : event === "socketerror" ? value : { payload: toBuffer((value as Members).payload) };
  return socket;
}

function sessionObject(objects: ScriptObjects, { id }: { id: number }) {
  const listeners = objects.listenersOf({ kind: "object", id: `session ${id}` }, dialect, "any");
  const call = (member: string, ...args: unknown[]) =>
    objects.call({ kind: "browser", dialect }, member, [id, ...args]);
  const session: object = closedObject("cdpSession", {
    ...emitterMembers(listeners, () => session),
    send: (method: string, params?: object) => call("internal.sendToSession", method, params),
    detach: () => call("internal.detachSession").then(() => void listeners.emit("close", session)),
  });
  listeners.add("event", (told) => listeners.emit((told as Members).method as string, (told as Members).params), false);
  return session;
}

export const OWN_OBJECTS: Record<string, (objects: ScriptObjects, facts: never) => unknown> = {
  value: valueObject,
  session: sessionObject,
  message: (objects, facts: Parameters<typeof messageObject>[1]) =>
    objects.once(`message ${facts.id}`, () => messageObject(objects, facts)),
  closedDialog: (objects, { tab, ...dialog }: Dialog & { tab: number }) =>
    objects.listenersOf({ kind: "tab", id: tab }, dialect).answered(dialog, { page: () => pageObject(objects, tab) }),
  locator: (objects, { tab, chain }: { tab: number } & Pick<ReceiverOf<"locator">, "chain">) =>
    objects.locator({ kind: "locator", base: { kind: "page", tab, dialect }, chain, dialect }),
  socket: socketObject,
  socketRoute: socketRouteObject,
  context: (objects, { id }: { id: number }) => contextObject(objects, id),
  worker: (objects, { tab, id }: { tab: number; id: string }) => workerObject(objects, tab, id),
  error: (_, { error, stack }: { error: Error; stack: string }) => Object.assign(error, { stack }),
  webError: (_, { error, page, source }: Members & { source?: Members }) =>
    closedObject("webError", {
      ...{ error: () => error, page: () => page },
      location() {
        if (source) return { url: source.url, line: source.line, column: source.column };
        throw new Error("Cannot call webError.location(): cmux tells only an error's text\nNext: Use error().stack");
      },
    }),
  source(_, { frame }: { frame: Scripted }) {
    const page = frame.page!() as Scripted;
    return { context: page.context!(), page, frame };
  },
  disposable: (objects, { id }: { id: number }) =>
    disposable(() => objects.call({ kind: "browser", dialect }, "internal.dispose", [id])),
  chooser: (objects, { id, element, isMultiple, page }: Members & { element: Scripted }) =>
    objects.once(`chooser ${id}`, () =>
      closedObject("fileChooser", {
        ...{ element: () => element, isMultiple: () => isMultiple, page: () => page },
        setFiles: (...args: unknown[]) => element.setInputFiles!(...args),
      })),
};

export function downloadObject(objects: ScriptObjects, { id, url, filename, tab }: RemoteOf<"download">): Members {
  const receiver = { kind: "download", id, dialect } as const;
  const toStream = (bytes: unknown) =>
    nodeBuiltin("node:stream").Readable.from([toBuffer(bytes)], { objectMode: false });
  return objects.make(receiver, {
    url: () => url,
    suggestedFilename: () => filename,
    page: () => pageObject(objects, tab ?? 0),
    createReadStream: () => objects.call(receiver, "internal.body", [], toStream),
  });
}
