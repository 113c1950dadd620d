import { assertLike } from "../support/expect.ts";
import { echo } from "../support/routes.ts";
import { conformance, failedAtOnce } from "./suite.ts";

const FIELDS = `<input id=line value="old one"><input id=mail type=email value=old@one>
  <textarea id=area>old one</textarea><div id=rich contenteditable>old one</div>`;

conformance("keyboard", [
  {
    name: "a key sends its events in order, with key, code and keyCode",
    page: `<input id=a><script>
      for (const type of ["keydown", "keypress", "beforeinput", "input", "keyup"])
        a.addEventListener(type, (e) => {
          // A real Escape has a keypress in WebKit alone.
          if (type !== "keypress" || e.key !== "Escape") log.push(type === "keydown" ? [e.key, e.code, e.keyCode] : type);
        })</script>`,
    spec: async ({ tab, log }) => {
      await tab.press("a", { selector: "#a" });
      for (const key of ["Space", "Backspace", "ArrowLeft", "Escape"]) await tab.press(key);
      return await log();
    },
    value: [
      ...[["a", "KeyA", 65], "keypress", "beforeinput", "input", "keyup"],
      ...[[" ", "Space", 32], "keypress", "beforeinput", "input", "keyup"],
      ...[["Backspace", "Backspace", 8], "beforeinput", "input", "keyup"],
      ...[["ArrowLeft", "ArrowLeft", 37], "keyup"],
      ...[["Escape", "Escape", 27], "keyup"],
    ],
  },
  {
    name: "type appends key by key, with spaces and non-ASCII text",
    page: `<input id=a value="old" oninput="log.push(event.data)"><input id=mail type=email value=a@b>
      <textarea id=b>one</textarea>`,
    spec: async ({ tab, log }) => {
      await tab.type("#a", " A!é日🙂");
      await tab.type("#mail", ".test", { delay: 1 });
      await tab.type("#b", "\ntwo");
      return [await tab.value("#a"), await tab.value("#mail"), await tab.value("#b"), await log()];
    },
    value: ["old A!é日🙂", "a@b.test", "one\ntwo", [" ", "A", "!", "é", "日", "🙂"]],
  },
  {
    name: "type replaces what the script has selected, however it did so",
    page: FIELDS,
    spec: async ({ tab, page }) => {
      const ways = {
        triple: (id) => page.click(id, { clickCount: 3, position: { x: 8, y: 8 } }),
        double: (id) => page.dblclick(id, { position: { x: 8, y: 8 } }),
        all: (id) => tab.press("ControlOrMeta+a", { selector: id }),
        async arrows(id) {
          await tab.type(id, "!");
          for (let i = 0; i < 2; i++) await page.keyboard.press("Shift+ArrowLeft");
        },
        code: (id) =>
          page.$eval(id, (field) => field.select ? field.select() : getSelection().selectAllChildren(field)),
      };
      const seen = {};
      for (const [way, select] of Object.entries(ways)) {
        seen[way] = [];
        for (const id of ["#line", "#mail", "#area", "#rich"]) {
          await tab.fill(id, id === "#mail" ? "old@one" : "old one");
          await select(id);
          await page.type(id, "new");
          seen[way].push(await tab.value(id));
        }
      }
      return seen;
    },
    value: {
      triple: ["new", "new", "new", "new"],
      // Engines differ on whether an address is one word.
      double: ["new one", /^new(@one)?$/, "new one", /^new\sone$/],
      all: ["new", "new", "new", "new"],
      arrows: ["old onnew", "old@onnew", "old onnew", "old onnew"],
      code: ["new", "new", "new", "new"],
    },
  },
  {
    name: "type replaces the script's selection in a field that lacks the focus, or is in a frame",
    page: `${FIELDS}<iframe srcdoc="<input value=old>"></iframe>`,
    spec: async ({ tab }) => {
      await tab.evaluate(() => [line, area].forEach((field) => field.setSelectionRange(1, 3)));
      await tab.focus("#mail");
      await tab.type("#line", "X");
      await tab.type("#area", "Y");
      const frame = await tab.frame("iframe");
      await frame.click("input", { count: 3 });
      await frame.type("input", "new");
      return [await tab.value("#line"), await tab.value("#area"), await frame.value("input")];
    },
    value: ["oX one", "oY one", "new"],
  },
  {
    name: "type appends once the script has clicked elsewhere, though a toolbar's button keeps the selection",
    page: `${FIELDS}<button onmousedown="event.preventDefault()">Bold</button>`,
    spec: async ({ tab }) => {
      await tab.press("ControlOrMeta+a", { selector: "#rich" });
      await tab.click("button");
      await tab.type("#rich", "!");
      return await tab.value("#rich");
    },
    value: "old one!",
  },
  {
    name: "type appends after a plain click, and where the Tab key or the page has selected",
    page: `${FIELDS}<input id=eager value=old onfocus="this.select()"><script>area.focus(); area.select()</script>`,
    spec: async ({ tab }) => {
      await tab.evaluate(() => document.querySelector("#area").value);
      await tab.type("#area", "1");
      await tab.click("#line", { position: { x: 8, y: 8 } });
      await tab.type("#line", "2");
      await tab.press("Tab");
      await tab.type("#mail", "3");
      await tab.type("#eager", "4");
      await tab.click("#eager", { count: 3 });
      await tab.type("#eager", "new");
      await tab.click("#rich", { position: { x: 8, y: 8 } });
      await tab.type("#rich", "5");
      await tab.focus("#eager");
      await tab.type("#eager", "6");
      return await Promise.all(["#area", "#line", "#mail", "#rich", "#eager"].map((id) => tab.value(id)));
    },
    value: ["old one1", "old one2", "old@one3", "old one5", "new6"],
  },
  {
    name: "Playwright's typing replaces what the test has selected",
    page: FIELDS,
    test: "types",
    spec: `import { test } from "tabspec";
      test("types", async ({ page }) => {
        await page.goto("{{here}}");
        const [line, area, rich] = ["#line", "#area", "#rich"].map((id) => page.locator(id));
        await line.evaluate((field) => field.setSelectionRange(0, 3));
        await line.pressSequentially("new");
        await area.click({ clickCount: 3 });
        await page.type("#area", "new");
        await rich.selectText();
        await rich.pressSequentially("new");
        console.log([await line.inputValue(), await area.inputValue(), await rich.innerText()].join());
      });`,
    check: (spec) => assertLike(spec.displays, [{ type: "text", text: "new one,new,new" }]),
  },
  {
    name: "a cancelled keydown types nothing, and maxlength holds",
    page: `<input id=a maxlength=3 onkeydown="return !/[0-9]/.test(event.key)">`,
    spec: async ({ tab }) => {
      await tab.type("#a", "a1b2cd");
      return await tab.value("#a");
    },
    value: "abc",
  },
  {
    name: "Enter in a field submits its form and waits for the new document",
    page: `<form action=echo method=post><input id=q name=q><button name=via value=go>Go</button></form>`,
    routes: { echo },
    spec: async ({ tab }) => {
      await tab.fill("#q", "a b");
      await tab.press("Enter");
      return [tab.url(), await tab.text("body")];
    },
    value: [/\/echo$/, /q=a\+b&via=go/],
  },
  {
    name: "Enter and Space activate buttons, links and checkboxes",
    page: `<button id=button>B</button><a id=link href="#there">L</a><input id=box type=checkbox>`,
    spec: async ({ tab, clicks }) => {
      await tab.press("Enter", { selector: "#button" });
      await tab.press("Space", { selector: "#button" });
      await tab.press("Enter", { selector: "#link" });
      await tab.press("Space", { selector: "#box" });
      return [await clicks(), await tab.evaluate("[box.checked, location.hash]")];
    },
    value: [["button", "button", "link", "box"], [true, "#there"]],
  },
  {
    name: "Tab and Shift+Tab follow the tab order",
    page: `<input id=a><input disabled><input hidden><input tabindex=-1><textarea id=b></textarea>
      <div id=c tabindex=0>C</div><script>addEventListener("focusin", (e) => log.push(e.target.id))</script>`,
    spec: async ({ tab, log }) => {
      await tab.focus("#a");
      for (const key of ["Tab", "Tab", "Shift+Tab"]) await tab.press(key);
      return await log();
    },
    value: ["a", "b", "c", "b"],
  },
  {
    name: "arrows, Home, End, Backspace and Delete edit at the caret",
    page: `<input id=a>`,
    spec: async ({ tab }) => {
      await tab.type("#a", "abcd");
      const keys = ["ArrowLeft", "Backspace", "X", "Home", "Delete", "ArrowRight", "-", "End", "Shift+ArrowLeft", "!"];
      for (const key of keys) await tab.press(key);
      return await tab.value("#a");
    },
    value: "b-X!",
  },
  {
    name: "arrows step through radios and ranges",
    page: `<input id=a type=radio name=r checked><input id=b type=radio name=r><input id=range type=range value=5>`,
    spec: async ({ tab }) => {
      await tab.press("ArrowDown", { selector: "#a" });
      await tab.press("ArrowRight", { selector: "#range" });
      return await tab.evaluate("[b.checked, range.value]");
    },
    value: [true, "6"],
  },
  {
    name: "a chord holds its modifiers, types nothing and lets go",
    page: `<input id=a value=old onkeydown="log.push([event.key, event.ctrlKey, event.altKey])">`,
    spec: async ({ tab, log }) => {
      await tab.press("Control+Alt+j", { selector: "#a" });
      const [events, untouched] = [await log(), await tab.value("#a")];
      await tab.press("ControlOrMeta+a");
      await tab.press("x");
      return [events, untouched, await tab.value("#a")];
    },
    value: [[["Control", true, false], ["Alt", true, true], ["j", true, true]], "old", "x"],
  },
  {
    name: "page.keyboard types, holds keys and sends bare characters",
    page: `<input id=a>`,
    spec: async ({ page }) => {
      await page.focus("#a");
      await page.keyboard.type("abc");
      await page.keyboard.down("Shift");
      await page.keyboard.press("ArrowLeft");
      await page.keyboard.up("Shift");
      await page.keyboard.sendCharacter("ß");
      return await page.value("#a");
    },
    value: "abß",
  },
  {
    name: "an unknown key fails at once with the likely one",
    page: `<input id=a>`,
    spec: ({ tab }) => tab.press("Entr", { selector: "#a" }),
    fails: /Enter/,
    check: failedAtOnce,
  },
]);
