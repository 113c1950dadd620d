import assert from "node:assert/strict";
import { all, not } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
import { conformance } from "./suite.ts";

const roleless = `<div id=app>
  <div id=listens><b>Open</b> <span>report</span></div>
  <div id=card style="cursor: pointer"><div>Card</div><div><span>of May</span></div><i id=close></i></div>
  <div id=drags draggable=true>Drag me</div>
  <div id=tabs tabindex=0>Tab stop</div>
  <div id=property>By property</div>
  <div id=former>No longer</div>
  <div id=hovers>Only hovers</div>
  <div id=rows><div>One</div><div>Two</div><div>Three</div></div>
  <div id=wrapper style="cursor: pointer"><button><span style="cursor: grab">Inner</span></button></div>
  <label style="cursor: pointer"><input type=checkbox> Gift</label>
  <div id=unseen hidden style="cursor: pointer">Unseen</div>
  <div id=host></div>
</div><style>i { display: block; width: 9px; height: 9px }</style><script>
  host.attachShadow({ mode: "open" }).innerHTML = "<span id=shadowed>In shadow</span>";
  const note = ({ currentTarget }) => log.push(currentTarget.id);
  for (const id of ["listens", "close", "former", "unseen"]) document.getElementById(id).addEventListener("click", note);
  for (const each of [app, rows, host.shadowRoot.firstChild]) each.addEventListener("mousedown", () => {});
  property.onclick = note;
  former.removeEventListener("click", note);
  hovers.addEventListener("mouseover", () => {});
</script>`;

const form =
  `<h1>Join</h1><div role=alert id=banner></div><div class="flash flash-error" id=flash hidden>Try later</div>
  <form onsubmit="return false">
    <div class="field error"><label>Email <input id=email type=email required aria-describedby="hint ready"></label></div>
    <small id=hint>We never share it</small><small id=ready hidden>Not yet</small>
    <input id=user aria-label=User aria-errormessage=taken><p id=taken class=error hidden>That name is taken</p>
    <button>Send</button>
  </form>`;

const shop = `<h1>Shop</h1><nav><ul><li><a href="/help">Help</a></ul></nav><p id=total>Total: 3</p>
  <main><input aria-label=Note id=note value=hi><input aria-label=Code id=code type=password>
  <select aria-label=Size><option value=s>Small<option value=l selected>Large</select>
  <button id=pay disabled>Pay</button></main>`;

const placed = (id, left, top) =>
  `<button id=${id} style="all: unset; position: absolute; left: ${left}px; top: ${top}px; width: 100px; height: 40px"></button>`;

conformance("seeing", [
  {
    name: "what is clickable without a role gets one ref, and what only wraps or delegates gets none",
    page: roleless,
    spec: async ({ tab, log }) => {
      const { elements } = await tab.observe();
      const snapshot = await tab.ariaSnapshot({ interactive: true });
      await tab.click(snapshot.match(/"Open report" \[ref=(e\d+)/)[1]);
      await tab.click(snapshot.match(/id=close\] \[ref=(e\d+)/)[1]);
      await tab.click((await tab.ariaSnapshot()).match(/generic \[ref=(e\d+)\]: By property/)[1]);
      return [elements.map(({ role, name }) => `${role} ${name}`), await log()];
    },
    value: [[
      ...["generic Open report", "generic Card of May", "generic ", "generic Drag me", "generic Tab stop"],
      ...["generic By property", "button Inner", "checkbox Gift", "generic In shadow"],
    ], ["listens", "close", "property"]],
  },
  {
    name: "a listener in a frame counts, and a framework's root does not",
    page: `<div id=root>Loading</div><iframe src=inner></iframe><script>
      for (const key in root) if (key.startsWith("on")) root.addEventListener(key.slice(2), () => {});</script>`,
    routes: { inner: `<span id=a>Inside</span><script>a.addEventListener("click", () => {})</script>` },
    spec: ({ tab }) => tab.ariaSnapshot({ interactive: true }),
    value: '- iframe [ref=e1]:\n  - generic "Inside" [ref=e2]',
  },
  {
    name: "a refused form shows why, and an untouched one shows no error",
    page: form,
    spec: async ({ tab }) => {
      const before = (await tab.observe()).elements;
      await tab.click("text/Send");
      await tab.evaluate(`banner.textContent = "Fix 2 fields"; flash.hidden = taken.hidden = false;
        user.setAttribute("aria-invalid", "true")`);
      const native = await tab.evaluate("email.validationMessage");
      return {
        before,
        after: (await tab.observe()).elements,
        native,
        lean: await tab.ariaSnapshot({ interactive: true }),
      };
    },
    check: ({ value: { before, after, native, lean } }) => {
      const told = (elements) => elements.map(({ name, description, error }) => [name, description, error]);
      const none = undefined;
      assert.deepEqual(told(before), [["Email", "We never share it", none], ["User", none, none], [
        "Send",
        none,
        none,
      ]]);
      assert(native);
      assert.deepEqual(told(after), [
        ["Fix 2 fields", none, none],
        ["Try later", none, none],
        ["Email", "We never share it", native],
        ["User", none, "That name is taken"],
        ["Send", none, none],
      ]);
      assert.deepEqual([after[0].role, after[1].states, after[2].states.includes("invalid")], [
        "alert",
        ["error"],
        true,
      ]);
      assert.deepEqual(lean.split("\n"), [
        "- alert: Fix 2 fields",
        "- error: Try later",
        '- textbox "Email" [invalid] [ref=e1]',
        `  - error: ${native}`,
        "  - description: We never share it",
        '- textbox "User" [invalid] [ref=e2]',
        "  - error: That name is taken",
        '- button "Send" [ref=e3]',
      ]);
    },
  },
  {
    name: "an interactive snapshot has a line for each control, and no password even once it is revealed",
    page: `${shop}<dialog open aria-label=Sure><p>Really?<button>Yes</button>
      <button><i class="fa fa-times">&#xf00d;</i></button></dialog>`,
    spec: async ({ tab }) => {
      await tab.fill("#code", "abc");
      await tab.evaluate(`code.type = "text"`);
      return (await tab.ariaSnapshot({ interactive: true })).split("\n");
    },
    value: [
      '- link "Help" [ref=e1]',
      '- textbox "Note" [ref=e2]: hi',
      '- textbox "Code" [ref=e3]: "••••••••"',
      '- combobox "Size" [ref=e4]: Large',
      "  - options: Small | Large",
      '- button "Pay" [disabled] [ref=e5]',
      '- dialog "Sure" [ref=e6]',
      '  - button "Yes" [ref=e7]',
      "  - button [class=fa-times] [ref=e8]",
    ],
  },
  {
    name: "a selector narrows each view to a region, and compact and urls shape it",
    page: shop,
    spec: async ({ tab, soon, failure }) => [
      (await tab.observe({ selector: "nav" })).elements.map(({ name }) => name),
      await tab.ariaSnapshot("nav", { interactive: true, urls: true }),
      await tab.ariaSnapshot({ selector: "nav", compact: true }),
      await tab.ariaSnapshot("nav", { urls: false }),
      (await tab.observe({ selector: "nav", includeAll: true, compact: true })).elements.map(({ role }) => role),
      await failure(tab.observe({ selector: "#absent", ...soon })),
      await failure(tab.ariaSnapshot("nav", { selector: "main" })),
    ],
    value: [
      ["Help"],
      '- link "Help" [href="/help"] [ref=e1]',
      '- navigation [ref=e2]:\n  - link "Help" [ref=e1]',
      all(/listitem/, not(/url/)),
      ["link"],
      /no element matches/,
      /both as an argument and as an option/,
    ],
  },
  {
    name: "diff tells what changed since the last snapshot of its kind, and all of a new page",
    page: shop,
    spec: async ({ tab }) => {
      const lean = () => tab.ariaSnapshot("main", { interactive: true, diff: true });
      const seen = [await lean(), await lean()];
      await tab.ariaSnapshot();
      await tab.evaluate(`total.textContent = "Total: 4"; pay.disabled = false; note.remove();
        pay.insertAdjacentHTML("afterend", "<button>Undo</button>")`);
      seen.push(await lean(), await tab.ariaSnapshot({ diff: true }));
      await tab.reload();
      return [...seen, await lean()];
    },
    value: [
      /^- textbox "Note" \[ref=e1\]: hi\n/,
      "No changes since the last snapshot",
      /^Changes since the last snapshot:\n- textbox "Note" \[ref=e1\]: hi\n~ button "Pay" \[ref=e4\]\n\+ button "Undo" \[ref=e\d+\]$/,
      all(/~ paragraph \[ref=e\d+\]: "Total: 4"/, /\+ button "Undo"/, not(/Shop|Help|Size/)),
      /^- textbox "Note" \[ref=e\d\d\]: hi\n/,
    ],
  },
  {
    name: "annotate draws the refs of what is not covered, in frames too, and leaves the page alone",
    page: `<body style="margin: 0; height: 2000px">${placed("near", 50, 50)}${placed("under", 300, 50)}
      <div style="position: absolute; left: 280px; top: 0; width: 150px; height: 150px; background: white"></div>
      <iframe src=inner style="position: absolute; left: 0; top: 200px; border: 0"></iframe>${placed("far", 50, 1500)}`,
    routes: { inner: placed("framed", 50, 50) },
    spec: async ({ tab, clicks, log }) => {
      await tab.evaluate(`void new MutationObserver(() => log.push("changed"))
        .observe(document, { subtree: true, childList: true, attributes: true })`);
      await tab.screenshot({ annotate: true });
      const changes = await log();
      await tab.screenshot({ annotate: true, fullPage: true, silent: true });
      await tab.screenshot({ silent: true });
      await tab.click("e1");
      return [changes, await clicks()];
    },
    value: [[], ["near"]],
    check: async (spec, run) => {
      const [view, whole, plain] = await Promise.all(spec.screenshots.map((shot) => decodeImage(run.blob(shot))));
      const drawn = (image, ...points) => points.map(([x, y]) => image.at(x, y) !== "white");
      const [edge, label, middle, covered, framed] = [[120, 50], [50, 40], [100, 70], [350, 50], [120, 250]];
      assert.deepEqual(drawn(view, edge, label, middle, covered, framed), [true, true, false, false, true]);
      assert.deepEqual(drawn(whole, edge, [120, 1500]), [true, true]);
      assert.deepEqual(drawn(plain, edge, label, framed), [false, false, false]);
    },
  },
  {
    name: "a test's snapshots stay as Playwright has them, and its screenshot refuses annotate",
    page: roleless,
    test: "sees",
    spec: `import { test, expect } from "@playwright/test";
      test("sees", async ({ page }) => {
        await page.goto("{{here}}");
        expect(await page.locator("#listens").ariaSnapshot()).toBe("- text: Open report");
        await page.screenshot({ annotate: true });
      });`,
    fails: /annotate draws the refs of scripts/,
  },
]);
