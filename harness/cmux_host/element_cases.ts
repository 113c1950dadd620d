import assert from "node:assert/strict";

const listen = (types) =>
  `seen = []; for (const type of "${types}".split(" ")) addEventListener(type, (e) => seen.push(type), true); 0`;

export const ELEMENT_CASES = {
  async "a click is synthetic and ignores visibility"({ tab, show }) {
    await show("<button hidden onclick='trusted = event.isTrusted'>a</button><button id=off disabled>b</button>");
    const order = "pointerover mouseover pointerenter mouseenter pointermove mousemove pointerdown mousedown " +
      "pointerup mouseup click";
    await tab.eval(listen(order));
    assert.equal((await tab.ok("click", { sel: "button" })).attempts, 1);
    assert.deepEqual(await tab.eval("[seen.join(' '), trusted]"), [order, false]);
    assert.equal((await tab.error("click", { selector: "#off" })).message, "Browser action failed");
    assert.equal((await tab.error("click", { selector: "[" })).code, "js_error");
    const { code, data } = await tab.error("is.visible", { selector: "#none" });
    assert.deepEqual([code, data.retry_attempts, data.match_count], ["not_found", 1, 0]);
  },

  async "fields are set without keys, and keys insert nothing"({ tab, show, isLatest }) {
    await show(`<form onsubmit="sent = true; return false"><input id=a readonly><input id=b type=checkbox>
      <select><option>x<option value=y>Why</select></form>`);
    const value = async (method, selector) => (await tab.ok(method, { selector })).value;
    await tab.eval(listen("beforeinput input change keydown keypress keyup"));
    await tab.ok("fill", { selector: "#a", text: " a " });
    assert.deepEqual(await tab.eval("seen"), ["beforeinput", "input", "change"]);
    await tab.ok("type", { selector: "#a", text: " b " });
    await tab.ok("press", { key: "c" });
    await tab.ok("press", { key: "Enter" });
    assert.deepEqual([await value("get.value", "#a"), await tab.eval("sent")], [" a b", true]);
    await tab.ok("select", { selector: "select", value: "Why" });
    assert.equal(await value("get.value", "select"), "");
    await tab.ok("check", { selector: "#b" });
    await tab.ok("press", { key: "Space" });
    assert.equal(await value("is.checked", "#b"), !isLatest);
  },

  async "a ref is a selector that outlives its element"({ tab, show }) {
    await show(`<title>T</title><h1>Say "hi"</h1><label>Pin <input type=password value=42></label><p>a<div><p>b</div>`);
    const { snapshot, refs } = await tab.ok("snapshot");
    const [heading, field] = Object.keys(refs);
    assert.equal(
      snapshot,
      `- document "T"\n  - heading "Say 'hi'" [ref=${heading}]\n    - textbox "42" [ref=${field}]`,
    );
    assert.equal((await tab.ok("find.label", { label: "pin" })).tag, "input");
    assert.equal((await tab.ok("find.role", { role: "heading", name: "HI" })).text, 'Say "hi"');
    assert.equal((await tab.ok("find.last", { selector: "p" })).selector, "p:nth-of-type(2)");
    await show("<h1>Other</h1>");
    const read = await tab.ok("get.text", { ref: `@${heading}`, snapshot_after: true });
    assert.deepEqual([read.value, read.post_action_snapshot], ["Other", '- document "page"\n- text "Other"']);
    assert.equal((await tab.error("click", { ref: "e9999" })).message, "Element reference not found");
  },

  async "a selected frame rebinds only document"({ tab, serve, show, isLatest }) {
    const foreign = serve("far").replace("127.0.0.1", "localhost");
    const url = await show(`<iframe id=a src="${serve("inner")}"></iframe><iframe id=b src="${foreign}"></iframe>`);
    assert.equal((await tab.error("frame.select", { selector: "#b" })).code, "not_supported");
    await tab.ok("frame.select", { selector: "#a" });
    assert.deepEqual(await tab.eval("[document.body.innerText, location.href]"), ["inner", url]);
    await tab.eval("window.document.getElementById('a').remove()");
    assert.equal((await tab.send("get.count", { selector: "iframe" })).result?.count, isLatest ? undefined : 1);
    await tab.ok("frame.main");
  },

  async "an answer to a dialog is for the next one, and logs go with the document"({ tab, show }) {
    await show("<script>console.warn('a', { b: 1 }); throw new Error('late')</script>");
    assert.equal((await tab.error("dialog.accept")).message, "No pending dialog");
    assert.equal(await tab.eval("confirm('Sure?')"), false);
    assert.equal((await tab.ok("dialog.accept")).dialog.message, "Sure?");
    assert.equal(await tab.eval("confirm('Again?')"), true);
    const [{ level, text }] = (await tab.ok("console.list")).entries;
    assert.deepEqual([level, text], ["warn", 'a {"b":1}']);
    assert.match((await tab.ok("errors.list")).errors[0].message, /late/);
    await show("<p>");
    assert.equal((await tab.ok("console.list")).count, 0);
  },
};
