/** What the driver promises about any cmux that it visits. */
import assert from "node:assert/strict";
import { ask } from "./proxy.ts";

/** The part of cmux's protocol that is safe to use. Those that take focus or clear the user's data are left out. */
const METHODS = [
  "auth.login",
  "system.ping",
  "system.capabilities",
  "pane.list",
  "surface.close",
  ...`open_split navigate back forward reload eval wait screenshot addinitscript viewport.set download.wait
    url.get get.title press keydown keyup set_input_files dialog.accept dialog.dismiss
    cookies.get cookies.set profiles.list profiles.create profiles.delete`.split(/\s+/).map((name) =>
    `browser.${name}`
  ),
];
const UUID = /^[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}$/i;

/** Names the socket, so that nothing is searched for, and hides the cmux of whoever runs the tests. */
export function cmuxEnv(project, socket, more = {}) {
  const inherited = Object.keys(Deno.env.toObject()).filter((name) => name.startsWith("CMUX_"));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, ""])),
    HOME: project.tmp,
    CMUX_SOCKET_PATH: socket,
    ...more,
  };
}

/** What the user would see of their cmux. */
export async function lookAt({ socket }) {
  const { surfaces } = await ask(socket, "surface.list");
  const { profiles, current_profile_id } = await ask(socket, "browser.profiles.list");
  return {
    surfaces: surfaces.map(({ id, focused, selected_in_pane }) => ({ id, focused, isShown: selected_in_pane })),
    profiles: profiles.map(({ id }) => id),
    defaultProfile: current_profile_id,
  };
}

export function assertGoodManners({ requests, sent }) {
  const opened = sent("browser.open_split").flatMap(({ reply }) => reply?.result?.surface_id ?? []);
  assert(opened.length > 0, "No surface was opened");
  for (const { line, method, params } of requests) {
    assert.match(line, /^[ -~]*$/, `${method} is not ASCII`);
    assert(METHODS.includes(method), `${method} was sent`);
    assert(!params.focus, `${method} takes focus`);
    for (const [key, value] of Object.entries(params)) if (key.endsWith("_id")) assert.match(value, UUID);
    if (method === "browser.navigate") assert.match(params.url, /^https?:\/\/\S+$/);
    if (!/^(auth|system|pane|browser\.(profiles|open_split))/.test(method)) {
      assert(opened.includes(params.surface_id), `${method} went to a surface that is not ours`);
      assert.equal(params.workspace_id, undefined);
    }
  }
  assert.deepEqual(new Set(sent("surface.close").map(({ params }) => params.surface_id)), new Set(opened));
  const created = sent("browser.profiles.create").map(({ params }) => params.name);
  assert.deepEqual(new Set(sent("browser.profiles.delete").map(({ params }) => params.profile)), new Set(created));
}
