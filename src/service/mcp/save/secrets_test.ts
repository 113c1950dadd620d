import assert from "node:assert/strict";
import { markPasswords, withoutSecrets } from "./secrets.ts";

const { hidden } = markPasswords([], new Map([["TOKEN", "tok-12345"]]));
const saved = (code: string) => withoutSecrets(code, hidden).code;

Deno.test("a secret inside a longer text, or in the page's code, is asked for", () => {
  assert.equal(saved('f("a `b` \\"tok-12345\\"\\n");'), 'f(`a \\`b\\` "${secret("TOKEN")}"\\n`);');
  assert.equal(saved("f(`${a}:tok-12345`);"), 'f(`${a}:${secret("TOKEN")}`);');
  assert.equal(
    saved('await tab.evaluate(async () => use("tok-12345"));'),
    'await tab.evaluate(async (TOKEN) => use(TOKEN), secret("TOKEN"));',
  );
});

Deno.test("a secret that cannot be asked for is not saved", () => {
  assert.throws(() => saved("f(/tok-12345/);"), /spells out the secret TOKEN/);
});
