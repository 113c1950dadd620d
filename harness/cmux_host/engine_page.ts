/** A loopback site and a watched view, for the tests of the engines. */
import type { Engine, Profile, ViewEvent, World } from "../../src/cmux_host/engine.ts";

export function serveSite() {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const { searchParams } = new URL(request.url);
    const { body = "<!doctype html><title>Page</title><input>", status = 200, ...headers } = Object.fromEntries(
      searchParams,
    );
    return new Response(body, { status: Number(status), headers: { "content-type": "text/html", ...headers } });
  });
  return {
    /** A page with this `body` and `status`. The other entries are its headers. */
    url: (parts: Record<string, string> = {}) => `http://127.0.0.1:${server.addr.port}/?${new URLSearchParams(parts)}`,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

export async function openWatched(profile: Profile, width = 1280, height = 720) {
  const events: ViewEvent[] = [];
  let arrived = () => {};
  const view = await profile.openView({ width, height }, (event) => {
    events.push(event);
    arrived();
  });
  /** Takes the oldest event of that type. */
  async function next<Type extends ViewEvent["type"]>(type: Type) {
    for (;;) {
      const index = events.findIndex((event) => event.type === type);
      if (index >= 0) return events.splice(index, 1)[0] as Extract<ViewEvent, { type: Type }>;
      await new Promise<void>((resolve) => arrived = resolve);
    }
  }
  async function value(body: string, world: World = "page", frameId?: string): Promise<unknown> {
    const result = await view.call(body, world, frameId);
    if (!result.ok) throw new Error(result.message);
    return result.json === undefined ? undefined : JSON.parse(result.json);
  }
  async function visit(url: string) {
    await view.load(url);
    await next("committed");
    await value(`if (document.readyState !== "complete") await new Promise((r) => addEventListener("load", r))`);
  }
  return Object.assign(view, { events, next, value, visit });
}

export async function openPage(engine: Engine) {
  const profile = await engine.createProfile();
  return Object.assign(await openWatched(profile), { profile });
}
