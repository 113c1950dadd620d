import assert from "node:assert/strict";
import fc from "fast-check";
import { Refusal } from "../../src/page/outcome.ts";
import { compileSelector, splitSelector } from "../../src/page/selector_syntax.ts";
import { check } from "./check.ts";

const token = fc.constantFrom(
  ...`a é 😀 " ' \\ ( ) [ ] > >> = / : , e5 text/ ::-p-text( :contains(`.split(" "),
  " ",
  "\n",
);
const text = fc.string({ unit: token, minLength: 1, maxLength: 6 }).map((some) => some.trim()).filter(Boolean);
/** In prose, only a `>>` with space on both sides joins two parts. */
const prose = text.filter((some) => !/\s>>>?(\s|$)/.test(some));
const quoted = (some) => `"${some.replace(/["\\]/g, "\\$&")}"`;
const own = (form, body) => `own-${form}=${JSON.stringify(body)}`;
const form = fc.constantFrom("text", "aria");

/** A part as a script writes it, and as the engine must get it. */
const part = fc.oneof(
  fc.tuple(fc.constantFrom("", "p-"), form, prose).map(([p, form, body]) => [`${p}${form}/${body}`, own(form, body)]),
  fc.tuple(form, text).map(([form, body]) => [`::-p-${form}(${quoted(body)})`, own(form, body)]),
  text.map((body) => [`a[title=${quoted(body)}]`, `a[title=${quoted(body)}]`]),
  text.map((body) => [`li:has-text(${quoted(body)})`, `li:has-text(${quoted(body)})`]),
  text.map((body) => [`li:contains(${quoted(body)})`, `li:has-text(${JSON.stringify(body)})`]),
  fc.tuple(fc.constantFrom("", "@", "aria-ref="), fc.nat()).map(([mark, id]) => [`${mark}e${id}`, `own-ref=${id}`]),
);

Deno.test("a chain of selectors keeps its parts, whatever text they hold", () =>
  check(400, fc.array(part, { minLength: 1, maxLength: 3 }), (parts) => {
    const selector = parts.map(([written]) => written).join(" >> ");
    assert.deepEqual(splitSelector(selector), parts.map(([written]) => written));
    assert.equal(compileSelector(selector), parts.map(([, compiled]) => compiled).join(" >> "));
  }));

Deno.test("any text compiles to a selector, or is refused as empty", () =>
  check(400, fc.string({ unit: token }), (selector) => {
    try {
      assert(compileSelector(selector));
    } catch (error) {
      assert(error instanceof Refusal && /empty|nothing/.test(error.message), error);
    }
  }));
