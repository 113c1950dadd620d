import assert from "node:assert/strict";
import { isAllowed } from "./allowed_hosts.ts";

/** An entry, the URLs that it allows, and some that it does not. */
const CASES = {
  "a name allows any port and scheme, in any case": [
    "Shop.test",
    ["http://shop.test:8080/", "wss://SHOP.test/"],
    ["http://cdn.shop.test/", "http://shop.test.other.test/", "http://shop.test@other.test/"],
  ],
  "a star stands for whole labels": [
    "*.shop.test",
    ["http://a.shop.test/", "http://a.b.shop.test/"],
    ["http://shop.test/", "http://myshop.test/"],
  ],
  "a port may be the scheme's own": [
    "shop.test:443",
    ["https://shop.test/", "wss://shop.test/", "http://shop.test:443/"],
    ["http://shop.test/", "ws://shop.test/", "https://shop.test:4430/"],
  ],
  "an IPv6 address's last group is no port": ["[::1]", ["http://[::1]:3000/"], ["http://[::2]:1/"]],
  "an IPv6 address may have a port": ["[::1]:3000", ["http://[::1]:3000/"], ["http://[::1]/"]],
};

for (const [name, [host, allowed, others]] of Object.entries(CASES)) {
  Deno.test(`allowed hosts: ${name}`, () => {
    assert.deepEqual([...allowed, ...others].filter((url) => isAllowed([host], url)), allowed);
  });
}

Deno.test("allowed hosts: an empty list allows nothing", () => assert(!isAllowed([], "http://shop.test/")));
