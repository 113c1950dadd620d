import assert from "node:assert/strict";
import { eventually } from "../support/expect.ts";
import { connect } from "./client.ts";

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

  async "fields are set without keys, and only latest's keys insert text"({ tab, show, isLatest }) {
    await show(`<form onsubmit="sent = true; return false"><input id=a><input id=b type=checkbox>
      <select><option>x<option value=y>Why</select></form>`);
    const value = async (method, selector) => (await tab.ok(method, { selector })).value;
    await tab.eval(listen("beforeinput input change keydown keypress keyup"));
    await tab.ok("fill", { selector: "#a", text: " a " });
    assert.deepEqual(await tab.eval("seen"), ["beforeinput", "input", "change"]);
    await tab.ok("type", { selector: "#a", text: " b " });
    await tab.ok("press", { key: "c" });
    await tab.ok("press", { key: "Enter" });
    assert.deepEqual([await value("get.value", "#a"), await tab.eval("sent")], [isLatest ? " a bc" : " a b", true]);
    await tab.ok("select", { selector: "select", value: "Why" });
    assert.equal(await value("get.value", "select"), "");
    await tab.ok("check", { selector: "#b" });
    await tab.ok("press", { key: "Space" });
    assert.equal(await value("is.checked", "#b"), !isLatest);
  },

  async "latest's keys are trusted and hold modifiers, unless a US keyboard lacks them"({ tab, show, isLatest }) {
    await show("<input id=a><input id=b>");
    await tab.eval("seen = []; onkeydown = (e) => void seen.push([e.key, e.isTrusted, e.shiftKey].join()); 0");
    await tab.ok("focus", { selector: "#b" });
    for (const [method, key] of [["keydown", "Shift"], ["press", "Tab"], ["keyup", "Shift"], ["press", "Control+a"]]) {
      await tab.ok(method, { key });
    }
    const held = `${isLatest},${isLatest}`;
    assert.deepEqual(await tab.eval("seen"), [`Shift,${held}`, `Tab,${held}`, "Control+a,false,false"]);
    assert.equal(await tab.eval("document.activeElement.id"), isLatest ? "a" : "b");
  },

  async "only latest sets an input's files"({ host, tab, show, isLatest }) {
    await show("<input type=file onchange='chosen = this.files[0]'><p>");
    const files = [host.project.path("note.txt")];
    Deno.writeTextFileSync(files[0], "né");
    const send = async (params) =>
      (await tab.send("set_input_files", { selector: "input", files, ...params })).error?.code;
    if (!isLatest) return assert.equal(await send(), "method_not_found");
    assert.equal(await send(), undefined);
    assert.deepEqual(await tab.eval("Promise.all([chosen.name, chosen.type, chosen.text()])"), [
      "note.txt",
      "text/plain",
      "né",
    ]);
    assert.equal(await send({ selector: "p" }), "js_error");
    for (const bad of [[`${files[0]}.none`], [host.project.path(".")], Array(129).fill(files[0]), files[0]]) {
      assert.equal(await send({ files: bad }), "invalid_params");
    }
  },

  async "a ref is a selector, which in 0.64 outlives its page"({ tab, show, isLatest }) {
    await show(`<title>T</title><h1>Say "hi"</h1><label>Pin <input type=password value=42></label><p>a<div><p>b</div>`);
    const { snapshot, refs } = await tab.ok("snapshot");
    const [heading, field] = Object.keys(refs);
    assert.equal(
      snapshot,
      `- document "T"\n  - heading "Say 'hi'" [ref=${heading}]\n    - textbox "${
        isLatest ? "Pin" : "42"
      }" [ref=${field}]`,
    );
    assert.equal((await tab.ok("find.label", { label: "pin" })).tag, "input");
    assert.equal((await tab.ok("find.role", { role: "heading", name: "HI" })).text, 'Say "hi"');
    assert.equal((await tab.ok("find.last", { selector: "p" })).selector, "p:nth-of-type(2)");
    await tab.eval("document.head.innerHTML = ''; document.body.innerHTML = '<h1>Other</h1>'");
    const read = await tab.ok("get.text", { ref: `@${heading}`, snapshot_after: true });
    assert.deepEqual([read.value, read.post_action_snapshot], ["Other", '- document "page"\n- text "Other"']);
    await show("<h1>Next</h1>");
    const { result, error } = await tab.send("get.text", { ref: heading });
    assert.equal(result?.value ?? error.message, isLatest ? "Element reference not found" : "Next");
  },

  async "a selected frame rebinds only document"({ tab, serve, show, isLatest }) {
    const foreign = serve("far").replace("127.0.0.1", "localhost");
    const url = await show(`<iframe id=a src="${serve("inner")}"></iframe><iframe id=b src="${foreign}"></iframe>`);
    assert.equal((await tab.error("frame.select", { selector: "#b" })).code, "not_supported");
    await tab.ok("frame.select", { selector: "#a" });
    assert.deepEqual(await tab.eval("[document.body.innerText, location.href]"), ["inner", url]);
    await tab.eval("window.document.getElementById('a').remove()");
    assert.equal((await tab.ok("get.count", { selector: "iframe" })).count, 1);
    await tab.ok("navigate", { url: serve(`outer<iframe id=a src="${serve("again")}"></iframe>`) });
    await tab.until(`frames[0]?.document.body?.innerText === "again"`);
    assert.equal(await tab.eval("document.body.innerText"), isLatest ? "outer" : "again");
    await tab.ok("frame.main");
  },

  async "latest answers the real dialog, and 0.64 the next one"({ host, tab, show, isLatest }) {
    await show("<p>");
    assert.equal((await tab.error("dialog.accept")).message, "No pending dialog");
    if (!isLatest) {
      assert.equal(await tab.eval("confirm('Sure?')"), false);
      assert.equal((await tab.ok("dialog.accept")).dialog.message, "Sure?");
      return assert.equal(await tab.eval("confirm('Again?')"), true);
    }
    using other = await connect(host.socket);
    const answer = (how, text) =>
      eventually(() => other.ok(`browser.dialog.${how}`, { surface_id: tab.surface_id, text }));
    const asking = tab.eval("[confirm('Sure?'), prompt('Name?', 'Ann'), prompt('Town?', 'Rye')]");
    assert.deepEqual((await answer("dismiss")).dialog, { type: "confirm", message: "Sure?", default_text: null });
    assert.equal((await answer("accept", " Bo ")).dialog.default_text, "Ann");
    await answer("accept");
    assert.deepEqual(await asking, [false, " Bo ", "Rye"]);
  },

  async "logs go with the document"({ tab, show }) {
    await show("<script>console.warn('a', { b: 1 }); throw new Error('late')</script>");
    const [{ level, text }] = (await tab.ok("console.list")).entries;
    assert.deepEqual([level, text], ["warn", 'a {"b":1}']);
    assert.match((await tab.ok("errors.list")).errors[0].message, /late/);
    await show("<p>");
    assert.equal((await tab.ok("console.list")).count, 0);
  },
};
