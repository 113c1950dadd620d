import assert from "node:assert/strict";
import { matchesUrl } from "./url_match.ts";

/** A pattern, the paths on http://shop.test that it matches, and some that it does not. */
const CASES = {
  "text is a substring": ["cart?id", ["/api/cart?id=1"], ["/api/cartXid", "/api/Cart?id=1"]],
  "text matches its encoded form": ["/café au lait", ["/caf%C3%A9%20au%20lait"], ["/cafe"]],
  "half a character is no error": ["\ud83d", [], ["/"]],
  "one star stays in a segment": ["/api/*", ["/api/cart", "/v2/api/cart?next=/a"], ["/api/cart/1", "/myapi/cart"]],
  "two stars cross segments": ["**/api/**", ["/api/cart/1"], ["/apis/cart"]],
  "a glob reaches the path's end": ["*.png", ["/img/a.png", "/a.png?v=1", "/a.png#x"], ["/a.png.map", "/a_png"]],
  "braces give choices": ["**/*.{png,jpg}", ["/a.png", "/b/a.jpg"], ["/a.gif"]],
  "a glob with a scheme starts at the start": ["http://shop.test/*", ["/a"], ["/go/http://shop.test/a"]],
  "a global expression keeps no state": [/cart/g, ["/cart", "/cart"], ["/"]],
};

for (const [name, [pattern, matching, others]] of Object.entries(CASES)) {
  Deno.test(`URL patterns: ${name}`, () => {
    const matched = [...matching, ...others].filter((path) => matchesUrl(pattern, `http://shop.test${path}`));
    assert.deepEqual(matched, matching);
  });
}
