import assert from "node:assert/strict";
import { openTab } from "./client.ts";

/** A workspace that goes with all that is opened in it. */
async function addWorkspace(client, params) {
  const made = await client.ok("workspace.create", params);
  return { ...made, [Symbol.asyncDispose]: () => client.ok("workspace.close", { workspace_id: made.workspace_id }) };
}

const becomes = (tab, visibility, hasFocus) =>
  tab.until(`document.visibilityState === "${visibility}" && document.hasFocus() === ${hasFocus}`);

export const LAYOUT_CASES = {
  async "a second open_split hides the first page, which then gets no frames"({ host, tab, show }) {
    await show("<p>");
    await becomes(tab, "visible", false);
    {
      await using second = await openTab(host.socket);
      assert.deepEqual([second.opened.pane_id, second.opened.created_split], [tab.opened.pane_id, false]);
      await becomes(tab, "hidden", false);
      await tab.eval("requestAnimationFrame(() => window.drawn = true)");
      await second.eval("(async () => { for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame) })()");
      assert.equal(await tab.eval("!!window.drawn"), false);
      await tab.ok("screenshot");
      await becomes(tab, "hidden", false);
    }
    await tab.until("!!window.drawn && !document.hidden");
  },

  async "a page has focus only while it has the user's keyboard"({ tab, show }) {
    const { client } = tab;
    await show("<input id=a onblur='blurs++'><input id=b><script>blurs = 0</script>");
    const moveFocus = () => tab.eval("a.focus(); b.focus(); [document.activeElement.id, blurs]");
    assert.deepEqual(await moveFocus(), ["b", 0]);
    await tab.ok("focus_webview");
    await becomes(tab, "visible", true);
    assert.deepEqual(await moveFocus(), ["b", 1]);

    const { window_id } = await client.ok("window.create");
    await becomes(tab, "visible", false);
    assert.equal((await tab.ok("is_webview_focused")).focused, true);
    assert.deepEqual((await client.ok("window.list")).windows.map(({ key }) => key), [false, true]);
    await client.ok("window.close", { window_id });
    await becomes(tab, "visible", true);
    await client.ok("pane.focus", { pane_id: tab.opened.source_pane_id });
    await becomes(tab, "visible", false);
  },

  async "a workspace that is not selected shows nothing"({ host, tab, serve }) {
    const { client } = tab;
    await using workspace = await addWorkspace(client, { title: "Other" });
    const { workspace_id } = workspace;
    await using away = await openTab(host.socket, serve("<p>"), { workspace_id });
    await becomes(away, "hidden", false);
    assert.deepEqual(await away.eval("[innerWidth, innerHeight]"), [800, 600]);
    assert.equal((await away.error("focus_webview")).message, "WebView is hidden");
    await away.until("innerWidth === 1100 && !document.hidden");
    await becomes(tab, "hidden", false);
    assert.equal((await client.ok("workspace.current")).workspace.title, "Other");

    await client.ok("surface.move", { surface_id: away.surface_id, after_surface_id: tab.surface_id });
    assert.equal((await away.error("eval", { workspace_id, script: "1" })).message, "Surface is not a browser");
    assert.equal((await away.ok("url.get")).workspace_id, tab.opened.workspace_id);
    await client.ok("workspace.select", { workspace_id: tab.opened.workspace_id });
    await becomes(tab, "visible", false);
    await becomes(away, "hidden", false);
  },

  async "open_split reuses the pane that is level with its source"({ host, tab: { client } }) {
    await using top = await addWorkspace(client, { focus: true });
    const split = ({ surface_id }, direction) => client.ok("surface.split", { surface_id, direction });
    const right = await split(top, "right");
    const [lowRight, low] = [await split(right, "down"), await split(top, "down")];
    const behind = await client.ok("surface.create");
    const { panes } = await client.ok("pane.list");
    assert.deepEqual(
      panes.map((pane) => pane.selected_surface_id),
      [top, low, right, lowRight].map((one) => one.surface_id),
    );
    assert.deepEqual(panes[0].surface_ids, [top.surface_id, behind.surface_id]);
    assert.equal((await client.ok("surface.current")).surface_id, top.surface_id);

    await using opened = await openTab(host.socket, undefined, { surface_id: low.surface_id });
    assert.equal(opened.opened.pane_id, lowRight.pane_id);
    assert.equal((await client.error("pane.create")).code, "invalid_params");
    assert.equal((await client.error("workspace.select")).code, "invalid_params");
    assert.equal((await client.error("pane.focus", { pane_id: crypto.randomUUID() })).code, "not_found");
  },

  async "a throw-away profile becomes the user's, and its deletion does not bring theirs back"(
    { host, tab: { client } },
  ) {
    await using workspace = await addWorkspace(client);
    const { workspace_id } = workspace;
    const create = async (name) => (await client.ok("browser.profiles.create", { name })).profile.id;
    const current = async () => (await client.ok("browser.profiles.list")).profiles.find((one) => one.current).name;
    const [work, spec] = [await create("Work"), await create("Spec")];
    assert.equal(await current(), "Spec");
    await (await openTab(host.socket, undefined, { workspace_id, profile: spec }))[Symbol.asyncDispose]();
    const later = await create("Later");
    {
      await using _users = await openTab(host.socket, undefined, { workspace_id });
      assert.equal(await current(), "Spec");
      assert.match((await client.error("browser.profiles.delete", { id: spec })).message, /are using it/);
    }
    await client.ok("browser.profiles.delete", { id: spec });
    assert.equal(await current(), "Default");
    for (const id of [work, later]) await client.ok("browser.profiles.delete", { id });
  },
};
