/** Profiles and views as the host sees them. The real ones live in the gjs program. */
import { Buffer } from "node:buffer";
import * as z from "zod";
import { assetText } from "../../base/assets.ts";
import type { Dialog, OpenView, Profile, ScriptResult, View, ViewEvent, World } from "../engine.ts";
import type { Connection } from "./connection.ts";
import { toXKey } from "./keys.ts";
import { cookiesSchema, framesSchema, scriptResultSchema, type ViewMessage } from "./messages.ts";
import { GESTURE_KEY } from "./page/gesture.ts";

/** What page/hub.ts leaves in the top frame's agent world. */
const HUB = `globalThis[Symbol.for("cmux-host.hub")]`;
const TOP_FRAME = "top";

let lastProfile = 0;
let lastView = 0;

/** The start scripts of every view, with their worlds, and the one that it gets when it is first watched. */
export function ownScripts() {
  const parts = assetText("host_webkit.js");
  const always = [[`${parts}.agent()`, "agent"], [`${parts}.page();${assetText("host_focus.js")}("webkit")`, "page"]];
  return { always, watched: `${parts}.watched()` };
}

function remoteView(connection: Connection, view: number, onEvent: (event: ViewEvent) => void): View {
  const ask = (method: string, params = {}) => connection.request(method, { view, ...params });
  const tell = async (method: string, params = {}) => void await ask(method, params);
  const dialogs: Dialog[] = [];
  let isGesturing = false;
  connection.listeners.set(view, (message) => {
    if ("popup" in message) {
      return onEvent({ type: "popup", url: message.url, open: holdPopup(connection, message.popup) });
    }
    const { event } = message;
    if (event.type === "dialog") dialogs.push(event.dialog);
    if (event.type === "dialogClosed") dialogs.splice(dialogs.findIndex(({ id }) => id === event.id), 1);
    onEvent(event);
  });

  async function call(body: string, world: World, frameId = TOP_FRAME): Promise<ScriptResult> {
    // GLib's strings are UTF-8, which has no lone surrogates.
    if (frameId === TOP_FRAME) return scriptResultSchema.parse(await ask("call", { body: body.toWellFormed(), world }));
    const relayed = await call(`return ${HUB}.call(...${JSON.stringify([frameId, body, world])})`, "agent");
    if (!relayed.ok) return relayed;
    const result = JSON.parse(relayed.json!);
    if (result.wantsGesture && !isGesturing) {
      isGesturing = true;
      await gestureIn(frameId).finally(() => isGesturing = false);
    }
    return scriptResultSchema.parse(result);
  }

  /** Gives the frame the keyboard, and a key that its page does not see. Its parent may need one first. */
  async function gestureIn(frameId: string): Promise<void> {
    const parentId = (await frames()).find((frame) => frame.frameId === frameId)?.parentFrameId;
    if (!parentId) return;
    await gestureIn(parentId);
    const index = await call(
      "for (let i = 0; i < parent.length; i++) if (parent[i] === self) return i",
      "agent",
      frameId,
    );
    if (!index.ok || !index.json) return;
    const owners = `[...document.querySelectorAll("iframe, frame")]`;
    await call(`${owners}.find((owner) => owner.contentWindow === self[${index.json}]).focus()`, "agent", parentId);
    await tell("key", { input: toXKey({ type: "up", key: GESTURE_KEY, code: "", modifiers: [] }) });
  }

  async function frames() {
    const listed = await call(`return ${HUB}.frames()`, "agent");
    return listed.ok ? framesSchema.parse(JSON.parse(listed.json!)) : [];
  }

  return {
    topFrameId: TOP_FRAME,
    dialogs,
    call,
    frames,
    load: (url) => tell("load", { url }),
    loadHtml: (html, baseUrl) => tell("loadHtml", { html: html.toWellFormed(), baseUrl }),
    traverse: async (direction) => await ask("traverse", { direction }) === true,
    reload: () => tell("reload"),
    addStartScript: (source, world) => tell("addStartScript", { source: source.toWellFormed(), world }),
    resize: (width, height) => tell("resize", { width, height }),
    snapshot: async (area) => Buffer.from(z.string().parse(await ask("snapshot", { area })), "base64"),
    present: (state) => tell("present", state),
    answerDialog: (id, accept, text) => tell("answerDialog", { id, accept, text: text?.toWellFormed() }),
    key: (input) => tell("key", { input: toXKey(input) }),
    mouse: (input) => tell("mouse", { input }),
    insertText: (text) => tell("insertText", { text: text.toWellFormed() }),
    async watch(isWatched) {
      await tell("watch", { isWatched });
      if (!isWatched) return;
      // The documents that are there already. They may be blocked, so nobody waits for them.
      const install = (frameId?: string) => call(ownScripts().watched, "page", frameId);
      Promise.all([install(), frames().then((all) => Promise.all(all.slice(1).map(({ frameId }) => install(frameId))))])
        .catch(() => {});
    },
    answerFileChooser: (id, paths) => tell("answerFileChooser", { id, paths }),
    setUserAgent: (userAgent) => tell("setUserAgent", { userAgent }),
    async [Symbol.asyncDispose]() {
      connection.listeners.delete(view);
      // It fails only if the engine has ended, and the view with it.
      await tell("closeView").catch(() => {});
    },
  };
}

/** A popup is already running, so its events are kept until it is opened. */
function holdPopup(connection: Connection, id: number): OpenView {
  const missed: ViewMessage[] = [];
  connection.listeners.set(id, (message) => missed.push(message));
  return ({ width, height }, onEvent) => {
    const view = remoteView(connection, id, onEvent);
    for (const message of missed) connection.listeners.get(id)?.(message);
    // Its opener may be blocking the process that they share.
    view.resize(width, height).catch(() => {});
    return Promise.resolve(view);
  };
}

export async function createProfile(connection: Connection): Promise<Profile> {
  const profile = ++lastProfile;
  const views: number[] = [];
  const ask = (method: string, params = {}) => connection.request(method, { profile, ...params });
  await ask("createProfile");
  return {
    async openView({ width, height }, onEvent) {
      const id = ++lastView;
      views.push(id);
      const view = remoteView(connection, id, onEvent);
      await ask("openView", { view: id, size: { width, height } });
      return view;
    },
    cookies: async () => cookiesSchema.parse(await ask("cookies")),
    setCookie: async (cookie) => void await ask("setCookie", { cookie }),
    deleteCookie: async (cookie) => void await ask("deleteCookie", { cookie }),
    async [Symbol.asyncDispose]() {
      for (const view of views) connection.listeners.delete(view);
      await ask("closeProfile").catch(() => {});
    },
  };
}
