import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { BatchingTransport } from "./transport.ts";

Deno.test("messages arrive whole and in order, wherever the pipe cuts them", async () => {
  const messages = ['{"a":"é😀"}', "{}", '{"b":2}'];
  const bytes = Buffer.from(messages.map((message) => `${message}\0`).join(""));
  for (let cut = 1; cut < bytes.length; cut++) {
    const fromBrowser = new PassThrough();
    const received: string[] = [];
    const all = Promise.withResolvers<void>();
    new BatchingTransport(new PassThrough(), fromBrowser).onmessage = (message) => {
      if (received.push(message) === messages.length) all.resolve();
    };
    fromBrowser.write(bytes.subarray(0, cut));
    fromBrowser.write(bytes.subarray(cut));
    await all.promise;
    assert.deepEqual(received, messages);
  }
});

Deno.test("the commands of one turn go in one write", async () => {
  const toBrowser = new PassThrough();
  const transport = new BatchingTransport(toBrowser, new PassThrough());
  transport.send("1");
  transport.send("2");
  assert.equal(String((await once(toBrowser, "data"))[0]), "1\x002\0");
});
