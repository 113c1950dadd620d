import { assert, test } from "playwright-test/taps";
import { settle } from "./guard.ts";
import { aim } from "./pointer.ts";
import { fire } from "./synthetic/events.ts";

const target = () => document.querySelector("#target");
const BUTTON = "<button id=target style='position: fixed; left: 0; top: 0; width: 200px; height: 100px'>Go</button>";
const cover = (width) =>
  `<div id=cover style="position: fixed; left: 0; top: 0; width: ${width}px; height: 100px"></div>`;
const obstacle = (options) =>
  aim(target(), { purpose: "hover", ...options }).then(() => "none", (error) => error.message);

test("aim takes the middle, or a free point when that is covered", async () => {
  document.body.innerHTML = BUTTON;
  assert.deepEqual(await aim(target(), { purpose: "hover" }), { x: 100, y: 50 });
  document.body.innerHTML = BUTTON + cover(120);
  assert.ok((await aim(target(), { purpose: "hover" })).x > 120);
});

test("aim says what is in the way", async () => {
  document.body.innerHTML = BUTTON + cover(200);
  assert.match(await obstacle(), /covered by <div id="cover">/);
  document.body.innerHTML = "<div hidden><button id=target>Go</button></div>";
  assert.match(await obstacle(), /hidden \(inside <div>/);
  document.body.innerHTML = "<fieldset disabled><button><b id=target>Go</b></button></fieldset>";
  assert.match(await obstacle({ purpose: "press" }), /disabled/);
  document.body.innerHTML = BUTTON;
  target().animate({ left: ["0", "500px"] }, 60_000);
  assert.match(await obstacle(), /moving/);
});

test("the guard stops a press that lands on something else", async () => {
  document.body.innerHTML = BUTTON;
  await aim(target(), { purpose: "press" });
  document.body.insertAdjacentHTML("beforeend", cover(200));
  let reached = false;
  document.querySelector("#cover").onpointerdown = () => reached = true;
  const press = new PointerEvent("pointerdown", { bubbles: true, cancelable: true });
  await fire(document.querySelector("#cover"), press);
  assert.deepEqual([reached, (await settle()).kind], [false, "stopped"]);
});
