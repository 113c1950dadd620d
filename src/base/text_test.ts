import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { decodeBody, decodeFile, decodeText } from "./text.ts";

const FORMS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-16LE": (text) => Buffer.from(text, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(text, "utf16le").swap16(),
};
// Libraries that guess an encoding go wrong on the short one and on those with control characters.
const TEXTS = ["", "ab", '// Café\nreturn "日本 😀";\n', "log \x1b[31mé\x1b[0m", "bell \x07 é", "a real \ufffd"];
const refuse = ({ cause }) => new Error(cause);

Deno.test("UTF-8 and UTF-16 are read with or without a byte order mark", () => {
  for (const [name, save] of Object.entries(FORMS)) {
    for (const text of TEXTS) {
      for (const bytes of [save(text), save(`\ufeff${text}`)]) {
        assert.deepEqual([decodeText(bytes), decodeFile(bytes, refuse), decodeBody(bytes)], [text, text, text], name);
      }
    }
  }
});

Deno.test("a file's lines end in LF, and one that is not Unicode is refused by its line", () => {
  assert.equal(decodeFile(Buffer.from("a\r\nb\rc\n"), refuse), "a\nb\nc\n");
  assert.throws(() => decodeFile(Buffer.from("a\r\nCafé", "latin1"), refuse), /line 2 is neither UTF-8 nor UTF-16/);
  assert.throws(() => decodeFile(Buffer.from("\ufeffa\ud800b", "utf16le"), refuse), /line 1 /);
});

Deno.test("a body is read by its byte order mark, else by a charset that exists", () => {
  assert.equal(decodeBody(Buffer.from("Café \x80", "latin1"), 'text/plain; Charset="ISO-8859-1"'), "Café €");
  assert.equal(decodeBody(new Uint8Array([0x93, 0xfa, 0x96, 0x7b]), "text/plain;charset=shift_jis"), "日本");
  assert.equal(decodeBody(Buffer.from("Café"), "text/plain; charset=no-such"), "Café");
  assert.equal(decodeBody(Buffer.from("\ufeffCafé", "utf16le"), "text/plain; charset=utf-8"), "Café");
});
