import { assert, test } from "playwright-test/taps";
import { selectorFor } from "./nearest.ts";
import { keyOf } from "./nodes.ts";
import { queryAll } from "./query.ts";

const ids = (selector) => queryAll([{ by: "selector", selector }]).map(({ id }) => id);

test("text takes the innermost visible element, exact matches first, controls before prose", () => {
  document.body.innerHTML = `<p id=long>Save it all</p><h1 id=title>Save</h1><p hidden>Save</p>
    <div><button id=button>Save</button></div><div><span hidden>Save</span>Other</div>`;
  assert.deepEqual(ids("text/Save"), ["button", "title", "long"]);
});

test("text spans inline elements and shadow roots", () => {
  document.body.innerHTML = `<p id=split>Sign <b>in</b></p><div id=host></div>`;
  document.querySelector("#host").attachShadow({ mode: "open" }).innerHTML = "<i id=inner>Deep</i>";
  assert.deepEqual([ids("text/Sign in"), ids("text/Deep"), ids("pierce/i")], [["split"], ["inner"], ["inner"]]);
});

test("aria prefers the control to a wrapper of the same name, and an exact name to a longer one", () => {
  document.body.innerHTML = `<div role=group aria-label=Pay><button id=pay>Pay</button></div>
    <button id=later>Pay later</button><label>Email * <input id=email></label>`;
  assert.deepEqual([ids("aria/Pay"), ids("aria/Email"), ids("aria/Pa")], [["pay"], ["email"], []]);
  assert.deepEqual(ids('aria/[role="button"]'), ["pay", "later"]);
});

test("a handle whose element has gone is stale, not its replacement", () => {
  document.body.innerHTML = "<button>A</button>";
  const key = keyOf(document.querySelector("button"));
  document.body.innerHTML = "<button>A</button>";
  assert.throws(() => queryAll([{ by: "handle", key }]), /stale/);
});

test("the selector offered for any element finds that element first", () => {
  document.body.innerHTML = `<ul><li><a href=#>More</a><li><a href=#>More</a></ul><p id="a b">x</p>
    <p class="1st">it's</p><div><div><input name="q'"></div><div></div></div><b id=twin></b><b id=twin></b>`;
  for (const element of document.body.querySelectorAll("*")) {
    assert.ok(queryAll([{ by: "selector", selector: selectorFor(element) }])[0] === element, selectorFor(element));
  }
});
