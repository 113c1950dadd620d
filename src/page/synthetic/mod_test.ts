import { assert, test } from "playwright-test/taps";
import { dispatchInput } from "./mod.ts";

const CONTROL = 2;
const SHIFT = 8;

function render(html) {
  document.body.innerHTML = html;
  return [...document.body.querySelectorAll("[id]")];
}

function record(target, types, describe = (event) => event.type) {
  const log = [];
  for (const type of types.split(" ")) target.addEventListener(type, (event) => log.push(describe(event)));
  return log;
}

function centre(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

const move = (at, buttons = 0) => ({ type: "mouseMove", ...at, buttons, modifiers: 0 });
const down = (at, clickCount = 1) => ({ ...move(at, 1), type: "mouseDown", button: "left", clickCount });
const up = (at, clickCount = 1) => ({ ...move(at), type: "mouseUp", button: "left", clickCount });
const click = (at) => dispatchInput([move(at), down(at), up(at)]);

function press(keys, modifiers = 0) {
  return dispatchInput([...keys].flatMap((key) => {
    const text = modifiers & CONTROL ? "" : key === "Enter" ? "\r" : key.length === 1 ? key : "";
    return ["keyDown", "keyUp"].map((type) => ({ type, key, code: "", keyCode: 0, location: 0, text, modifiers }));
  }));
}

test("a click sends marked events in order, with the page's microtasks between them", async () => {
  const [button] = render("<button id=a>A</button>");
  const log = record(button, "pointerdown mousedown pointerup mouseup click", (e) => e.type);
  button.onmousedown = () => Promise.resolve().then(() => {}).then(() => log.push("flushed"));
  await click(centre(button));
  assert.deepEqual(log, ["pointerdown", "mousedown", "flushed", "pointerup", "mouseup", "click"]);
  assert.equal(document.activeElement, button);
});

test("a cancelled pointerdown holds back mouse events, and a disabled control gets no click", async () => {
  const [box, ...buttons] = render(
    `<p id=p><button id=a onpointerdown="return false">A</button><button id=b disabled>B</button>`,
  );
  const log = record(box, "mousedown mouseup click", (e) => `${e.type} ${e.target.id}`);
  for (const button of buttons) await click(centre(button));
  assert.deepEqual(log, ["click a"]);
});

test("a press and a release on two elements click their common ancestor", async () => {
  const [box, a, b] = render("<div id=box><p id=a>A</p><p id=b>B</p></div>");
  const log = record(box, "click mouseout", (e) => `${e.type} ${e.target.id} ${e.relatedTarget?.id}`);
  await dispatchInput([move(centre(a)), down(centre(a)), move(centre(b), 1), up(centre(b))]);
  assert.deepEqual(log, ["mouseout a b", "click box undefined"]);
});

test("input reaches a scaled, bordered frame, and refuses a cross-origin one", async () => {
  const [frame, foreign] = render(
    `<iframe id=a style="border: 20px solid; padding: 10px; scale: 0.5" srcdoc="<input>"></iframe>
    <iframe id=b sandbox srcdoc="B"></iframe>`,
  );
  await Promise.all([frame, foreign].map((each) => new Promise((resolve) => each.onload = resolve)));
  const field = frame.contentDocument.querySelector("input");
  const [{ x, y }, inner] = [frame.getBoundingClientRect(), centre(field)];
  await click({ x: x + (30 + inner.x) / 2, y: y + (30 + inner.y) / 2 });
  await press("hi");
  assert.equal(field.value, "hi");
  await assert.rejects(click(centre(foreign)), /cross-origin frames/);
});

test("drag and drop shares its data, and drops only where that is accepted", async () => {
  const [card, pile, floor] = render(`<p id=a draggable=true>A<p id=b ondragover="return false">B<p id=c>C`);
  card.ondragstart = (event) => event.dataTransfer.setData("text/plain", "ace");
  const logs = [pile, floor].map((target) => record(target, "drop", (e) => e.dataTransfer.getData("text/plain")));
  for (const to of [pile, floor].map(centre)) {
    await dispatchInput([move(centre(card)), down(centre(card)), move(to, 1), move(to, 1), up(to)]);
  }
  assert.deepEqual(logs, [["ace"], []]);
});

test("Enter fires change once and submits through the default button", async () => {
  const [form, field] = render(`<form id=f onsubmit="return false"><input id=a maxlength=2><button>Go</button></form>`);
  const log = record(form, "change click submit");
  field.focus();
  await press([..."abc", "Enter", "Tab"]);
  assert.deepEqual([field.value, log], ["ab", ["change", "click", "submit"]]);
});

test("a cancelled keydown, keypress or beforeinput types nothing", async () => {
  for (const type of ["keydown", "keypress", "beforeinput"]) {
    const [field] = render("<input id=a>");
    field.addEventListener(type, (event) => event.preventDefault());
    field.focus();
    await press("x");
    assert.equal(field.value, "");
  }
});

test("chords select, cut, paste and undo", async () => {
  const [field] = render(`<input id=a value="one two">`);
  field.focus();
  await press("axvv", CONTROL);
  assert.equal(field.value, "one twoone two");
  await press(["Backspace"], CONTROL);
  assert.equal(field.value, "one twoone ");
  await press("z", CONTROL);
  assert.notEqual(field.value, "one twoone ");
});

test("Tab follows the tab order through shadow roots and radio groups", async () => {
  const [first, host] = render(
    `<input id=a tabindex=1><input disabled><p inert><input></p><p id=host></p><input type=radio name=r>
    <input id=c type=radio name=r checked><input tabindex=-1><input id=b tabindex=2><a id=d href=#>D</a>`,
  );
  host.attachShadow({ mode: "open" }).innerHTML = "<button>In</button>";
  first.focus();
  const visited = [];
  for (const modifiers of [0, 0, 0, 0, SHIFT, SHIFT]) {
    await press(["Tab"], modifiers);
    visited.push(document.activeElement.id);
  }
  assert.deepEqual(visited, ["b", "host", "c", "d", "c", "host"]);
});

test("keys step controls, and typing into a date input is refused", async () => {
  const controls = render(
    "<input id=a type=range><input id=b type=number value=1><select id=c><option>x<option selected>y</select>",
  );
  for (const control of controls) {
    control.focus();
    await press(["ArrowUp"]);
  }
  assert.deepEqual(controls.map(({ value }) => value), ["51", "2", "x"]);
  render("<input id=a type=date>")[0].focus();
  await assert.rejects(press("1"), /use fill/);
});

test("Escape closes a modal dialog unless cancel is prevented", async () => {
  const [dialog] = render("<dialog id=a><button>OK</button></dialog>");
  dialog.showModal();
  dialog.addEventListener("cancel", (event) => event.preventDefault(), { once: true });
  for (const isOpen of [true, false]) {
    await press(["Escape"]);
    assert.equal(dialog.open, isOpen);
  }
});
