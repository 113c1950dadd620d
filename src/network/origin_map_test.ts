import assert from "node:assert/strict";
import { OriginMap } from "./origin_map.ts";

const map = new OriginMap("http://localhost:3000/app/", "http://127.0.0.1:4567");

Deno.test("an origin is moved in each spelling that pages use", () => {
  for (
    const [before, after] of [
      [
        "See http://localhost:3000/a, or http://localhost:3000.",
        "See http://127.0.0.1:4567/a, or http://127.0.0.1:4567.",
      ],
      ["?next=http%3A%2F%2Flocalhost%3A3000%2Fa", "?next=http%3A%2F%2F127.0.0.1%3A4567%2Fa"],
      ['"http:\\/\\/localhost:3000\\/a"', '"http:\\/\\/127.0.0.1:4567\\/a"'],
      ["ws://localhost:3000/live", "ws://127.0.0.1:4567/live"],
    ]
  ) assert.equal(map.text(before), after);
});

Deno.test("an origin that only begins the same stays, and so does a bare name", () => {
  assert.equal(map.text("http://localhost:30001/"), "http://localhost:30001/");
  const others = "https://a.test.org https://a.test-2 https://a.test:8 https%3A%2F%2Fa.test%3A8 me@a.test";
  assert.equal(new OriginMap("https://a.test", "http://b.test:1").text(others), others);
});

Deno.test("a body keeps its encoding, and a binary one is left alone", () => {
  const latin1 = (text) => Uint8Array.from(text, (char) => char.charCodeAt(0));
  assert.deepEqual([...map.bytes(latin1("é http://localhost:3000"))], [...latin1("é http://127.0.0.1:4567")]);
  assert.deepEqual(map.bytes(latin1("\0http://localhost:3000")), latin1("\0http://localhost:3000"));
});

Deno.test("a reply's cookies lose what would bind them to the old origin, only if it moves", () => {
  const cookies = "a=1; Domain=shop.test; Secure; SameSite=None; HttpOnly\nb=2; SameSite=Lax";
  const reply = {
    status: 302,
    headers: { location: "https://shop.test/a", "set-cookie": cookies },
    body: new Uint8Array(),
  };
  assert.deepEqual(new OriginMap("https://shop.test", "http://localhost:1").reply(reply).headers, {
    location: "http://localhost:1/a",
    "set-cookie": "a=1; HttpOnly\nb=2; SameSite=Lax",
  });
  for (const to of ["https://shop.test/other", undefined]) {
    assert.deepEqual(new OriginMap("https://shop.test", to).reply(reply), reply);
  }
});
