import * as z from "zod";
import { parseOpeningAddress } from "../address.ts";
import { type Methods, onTab } from "../app.ts";
import { operate } from "../operations.ts";
import type { StorageType } from "../page/state.ts";
import { Fields } from "../params.ts";
import { missing, notFound, RpcError } from "../rpc_error.ts";
import { allCookies, describeCookie, setCookie } from "./cookies.ts";
import { navigate } from "./navigation.ts";
import { Stored } from "./page_state.ts";

const StateFile = z.object({
  url: z.string().optional(),
  cookies: z.array(z.unknown()).default([]),
  storage: z.object({ local: Fields.default({}), session: Fields.default({}) }).optional(),
  frame_selector: z.string().nullish(),
});

function parseState(text: string, path: string): z.infer<typeof StateFile> {
  try {
    return StateFile.parse(JSON.parse(text));
  } catch {
    throw new RpcError("invalid_params", "State file must contain a JSON object", { path });
  }
}

export const STATE_FILE_METHODS: Methods = {
  "browser.state.save": onTab(async (call) => {
    const { app, params, tab } = call;
    const path = params.string("path") ?? missing("path");
    const read = async (type: StorageType) =>
      (await operate(call, Stored, ["readStorage", type, null], app.timing.longScript))?.value ?? {};
    const storage = { local: await read("local"), session: await read("session") };
    const cookies = (await allCookies(call)).map((cookie) => describeCookie(call, cookie));
    const state = { url: tab.url, cookies, storage, frame_selector: tab.frameSelector };
    await Deno.writeTextFile(path, JSON.stringify(state, null, 2), { mode: 0o600 });
    return { path, cookies: cookies.length };
  }),

  "browser.state.load": onTab(async (call) => {
    const { app, params, tab } = call;
    const path = params.string("path") ?? missing("path");
    const text = await Deno.readTextFile(path).catch(() => notFound("Failed to read state file", { path }));
    const { url: address, cookies, storage, frame_selector } = parseState(text, path);
    const url = address && parseOpeningAddress(address);
    const setCookies = () => Promise.allSettled(cookies.map((cookie) => setCookie(call, cookie)));
    const write = (type: StorageType) =>
      storage &&
      operate(call, z.boolean(), ["writeStorage", type, Object.entries(storage[type]), true], app.timing.longScript);
    if (app.dialect.awaitsStateLoad) {
      await setCookies();
      if (url) await navigate(call, url);
      await Promise.all([write("local"), write("session")]);
    } else {
      // Nothing waits for the load, so it may lack the cookies, and the storage may land in the old page.
      if (url) await tab.load(url);
      await setCookies();
      await Promise.allSettled([write("local"), write("session")]);
    }
    tab.frameSelector = frame_selector || null;
    return { path, loaded: true };
  }),
};
