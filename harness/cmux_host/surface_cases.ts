import assert from "node:assert/strict";
import { connect, openTab } from "./client.ts";

export const SURFACE_CASES = {
  async "the terminal keeps the focus, and is no browser"({ tab: { client, opened } }) {
    const { focused } = await client.ok("system.identify");
    assert.deepEqual([focused.surface_ref, focused.surface_type], ["surface:1", "terminal"]);
    assert.deepEqual([opened.placement_strategy, opened.url], ["split_right", undefined]);
    assert.match(opened.surface_id, /^[0-9A-F-]{36}$/);
    const { message } = await client.error("browser.eval", { surface_id: focused.surface_id, script: "1" });
    assert.equal(message, "Surface is not a browser");
    assert.equal((await client.error("browser.url.get")).message, "Missing or invalid surface_id");
    assert.equal((await client.error("surface.list", { window_id: "window:9" })).code, "unavailable");
  },

  async "methods that are never supported are listed all the same"({ tab }) {
    const { methods, access_mode } = await tab.client.ok("system.capabilities");
    assert.deepEqual([access_mode, methods.includes("browser.input_mouse")], ["automation", true]);
    assert.equal((await tab.error("input_mouse")).code, "not_supported");
    assert.equal((await tab.error("errors.clear")).code, "method_not_found");
  },

  async "a closed UUID is not found, but in 0.64 a stale ref closes the focused surface"(
    { tab: { client }, isLatest },
  ) {
    const closed = await client.ok("surface.create", { type: "terminal" });
    await client.ok("surface.close", { surface_id: closed.surface_id });
    assert.equal((await client.error("surface.close", { surface_id: closed.surface_id })).code, "not_found");
    const victim = await client.ok("surface.create", { type: "terminal", focus: "true" });
    const { result, error } = await client.send("surface.close", { surface_id: closed.surface_ref });
    assert.equal(result?.surface_id ?? error.code, isLatest ? "invalid_params" : victim.surface_id);
    if (isLatest) await client.ok("surface.close", { surface_id: victim.surface_id });
  },

  async "input with a split character is lost in 0.64 only"({ host, isLatest }) {
    using client = await connect(host.socket);
    // The first piece of 4095 bytes ends inside the character, and takes the request with it.
    const request = '{"method":"system.ping","padding":"'.padEnd(4094, "x") + 'é"}'.padEnd(4095);
    assert.match(await client.say(`${request}\nping`), isLatest ? /"pong":true/ : /^PONG$/);
  },

  async "only latest opens a surface in the profile that is asked for"({ host, tab, show, isLatest }) {
    const url = await show("<script>document.cookie = 'user=1'</script>");
    const { client } = tab;
    const { profile } = await client.ok("browser.profiles.create", { name: "Spec One" });
    assert.equal(profile.slug, "spec-one");
    {
      await using other = await openTab(host.socket, "data:text/html,<p>kept", { profile: profile.id });
      assert.equal(other.opened.placement_strategy, "reuse_right_sibling");
      await other.until(`document.body?.innerText === "kept"`);
      assert.equal((await other.ok("cookies.get", { domain: new URL(url).hostname })).cookies.length, isLatest ? 0 : 1);
      if (isLatest) {
        assert.match((await client.error("browser.profiles.delete", { profile: "spec one" })).message, /are using it/);
        assert.equal((await client.error("browser.open_split", { profile: "nobody" })).code, "invalid_params");
      }
    }
    assert.equal(
      (await client.ok("browser.profiles.rename", { profile: profile.id, new_name: "b" })).old_name,
      "Spec One",
    );
    assert.equal((await client.ok("browser.profiles.clear", { profile: "b" })).count, 1);
    await client.ok("browser.profiles.delete", { profile: "b" });
    assert.deepEqual((await client.ok("browser.profiles.list")).profiles.map(({ name }) => name), ["Default"]);
  },
};
