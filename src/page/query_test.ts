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

test("role/ matches part of a name in any case, whole names first, and only those with [exact]", () => {
  document.body.innerHTML = `<button id=as>Save as</button><button id=save>Save</button><a id=link href=#>Save</a>
    <button id=odd disabled>a "b" ] >> c</button><h1 id=one>Cart</h1><h2 id=two>Cart</h2><button hidden>Save</button>`;
  assert.deepEqual(ids('role/button[name="Save"]'), ["save", "as"]);
  assert.deepEqual(ids("role/button[name=AVE A]"), ["as"]);
  assert.deepEqual([ids('role/button[name="Save"][exact]'), ids('role/button[name="save"][exact]')], [["save"], []]);
  assert.deepEqual([ids("role/button[name=/^s[a]ve .s$/i]"), ids("role/heading[level=2]")], [["as"], ["two"]]);
  assert.deepEqual(ids('body >> role/button[name="a \\"b\\" ] >> c"][exact][disabled]'), ["odd"]);
  assert.throws(() => ids("role/button[nam=Save]"), /no attribute "nam"/);
  assert.throws(() => ids("role/button Save"), /cannot be read from " Save"/);
});

test("label/, placeholder/, alt/ and title/ match a part unless quoted, and testid/ the whole", () => {
  document.body.innerHTML = `<label>Email again <input id=again placeholder="Who's there"></label>
    <form><label>Email <input id=email data-testid=mail title="A >> B"></label></form><img id=logo alt="Our logo">`;
  assert.deepEqual([ids("label/Email"), ids('label/"Email"'), ids('label/"email"')], [
    ["email", "again"],
    ["email"],
    [],
  ]);
  assert.deepEqual([ids("form >> label/mail"), ids("placeholder/who's >> nth=0")], [["email"], ["again"]]);
  assert.deepEqual([ids("alt/logo"), ids('title/"A >> B"')], [["logo"], ["email"]]);
  assert.deepEqual([ids("testid/mail"), ids('testid/"mail"'), ids("testid/mai")], [["email"], ["email"], []]);
});
