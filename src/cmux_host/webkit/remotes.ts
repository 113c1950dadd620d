/** Profiles and views as the host sees them. The real ones live in the gjs program. */
import { Buffer } from "node:buffer";
import * as z from "zod";
import type { Profile, View } from "../engine.ts";
import type { Connection } from "./connection.ts";
import { cookiesSchema, scriptResultSchema } from "./messages.ts";

let lastProfile = 0;
let lastView = 0;

function remoteView(connection: Connection, view: number): View {
  const ask = (method: string, params = {}) => connection.request(method, { view, ...params });
  const tell = async (method: string, params = {}) => void await ask(method, params);
  // GLib's strings are UTF-8, which has no lone surrogates.
  return {
    load: (url) => tell("load", { url }),
    loadHtml: (html, baseUrl) => tell("loadHtml", { html: html.toWellFormed(), baseUrl }),
    traverse: (direction) => tell("traverse", { direction }),
    reload: () => tell("reload"),
    call: async (body, world) => scriptResultSchema.parse(await ask("call", { body: body.toWellFormed(), world })),
    addStartScript: (source) => tell("addStartScript", { source: source.toWellFormed() }),
    resize: (width, height) => tell("resize", { width, height }),
    snapshot: async () => Buffer.from(z.string().parse(await ask("snapshot")), "base64"),
    async [Symbol.asyncDispose]() {
      connection.listeners.delete(view);
      // It fails only if the engine has ended, and the view with it.
      await tell("closeView").catch(() => {});
    },
  };
}

export async function createProfile(connection: Connection): Promise<Profile> {
  const profile = ++lastProfile;
  const views: number[] = [];
  const ask = (method: string, params = {}) => connection.request(method, { profile, ...params });
  await ask("createProfile");
  return {
    async openView({ width, height }, onEvent) {
      const view = ++lastView;
      views.push(view);
      connection.listeners.set(view, onEvent);
      await ask("openView", { view, size: { width, height } });
      return remoteView(connection, view);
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
