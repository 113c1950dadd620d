import assert from "node:assert/strict";
import { RequestJar } from "./request_jar.ts";

async function sent(from: string, header: string, to = from): Promise<string> {
  const jar = new RequestJar();
  await jar.keep(from, header);
  return (await jar.cookiesFor(to)).map(({ name, value }) => `${name}=${value}`).join("; ");
}

Deno.test("a cookie for a public suffix or for another site is refused", async () => {
  for (
    const [host, domain] of [
      ["shop.com", "com"],
      ["shop.com", ".COM"],
      ["shop.co.uk", "co.uk"],
      ["me.github.io", "github.io"],
      ["shop.test", "test"],
      ["shop.com", "other.com"],
      ["shop.com", "hop.com"],
      ["127.0.0.1", "0.0.1"],
    ]
  ) assert.equal(await sent(`http://${host}/`, `a=1; Domain=${domain}\nb=2`), "b=2", `${domain} from ${host}`);
});

Deno.test("a cookie goes where a browser would send it", async () => {
  const cases: [from: string, header: string, to: string, expected: string][] = [
    ["http://a.shop.com/", "a=1; Domain=shop.com\nb=2", "http://b.shop.com/", "a=1"],
    ["http://shop.test/", "a=1; Domain=shop.test\nb=2", "http://www.shop.test/", "a=1"],
    ...["localhost", "127.0.0.1", "web"].map((host): [string, string, string, string] => [
      `http://${host}:1/`,
      `a=1; Domain=${host}`,
      `http://${host}:2/`,
      "a=1",
    ]),
    ["http://[::1]/", "a=1; Secure", "http://[::1]/", "a=1"],
    ["http://localhost/", "a=1; Secure", "http://localhost/", "a=1"],
    ["https://shop.com/", "a=1; Secure\nb=2", "http://shop.com/", "b=2"],
    ["https://shop.com/", "__Host-a=1; Secure; Path=/; Domain=shop.com\n__Secure-b=2", "https://shop.com/", ""],
    ["http://shop.com/", "a=1\na=2; Path=/x\nb=3; Path=/xy", "http://shop.com/x/y", "a=2; a=1"],
    ["http://shop.com/", "a=1\na=; Max-Age=0\nb=2; Max-Age=60", "http://shop.com/", "b=2"],
    ["http://shop.com/", "a=1; Expires=Thu, 01-Jan-70 00:00:01 GMT", "http://shop.com/", ""],
  ];
  for (const [from, header, to, expected] of cases) assert.equal(await sent(from, header, to), expected, header);
});
