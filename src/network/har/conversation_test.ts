import assert from "node:assert/strict";
import { Conversation } from "./conversation.ts";
import { Cues } from "./cues.ts";
import type { RecordedFrame } from "./socket_entries.ts";

/** A line that starts with `>` was sent by the page. */
function converse(...lines: string[]) {
  const frames = lines.map((line): RecordedFrame => ({ isSent: line.startsWith(">"), data: line.replace(/^>/, "") }));
  const [heard, news] = [[] as unknown[], Promise.withResolvers<void>()];
  const recorded = {
    url: "ws://a.test/",
    protocol: "",
    frames,
    hasFailed: false,
    closure: undefined,
    missing: undefined,
  };
  const conversation = new Conversation(recorded, {
    tell: (said) => said.type === "message" && (heard.push(said.data), news.resolve()),
    cues: new Cues(),
  });
  conversation.advance();
  return {
    heard,
    firstNews: news.promise,
    send(data: string) {
      if (data === "ping") conversation.takeHeartbeat();
      else assert(conversation.take(frames.filter((frame) => frame.isSent && frame.data === data)));
      conversation.advance();
    },
    [Symbol.dispose]: () => conversation.end(),
  };
}

Deno.test("frames that raced may be sent in the other order, and their answers keep theirs", () => {
  using talk = converse("hello", ">a", "A", ">b", "B");
  talk.send("b");
  assert.deepEqual(talk.heard, ["hello"]);
  talk.send("a");
  assert.deepEqual(talk.heard, ["hello", "A", "B"]);
});

Deno.test("a later frame skips the heartbeats before it, and an extra heartbeat is answered", () => {
  using talk = converse(">ping", "pong", "news", ">ping", "pong", ">a", "A");
  talk.send("a");
  assert.deepEqual(talk.heard, ["news", "A"]);
  talk.send("ping");
  assert.deepEqual(talk.heard, ["news", "A", "pong"]);
});

Deno.test("what came after a heartbeat does not wait for ever for it", async () => {
  using talk = converse(">ping", "pong", "news", ">a", "A");
  assert.deepEqual(talk.heard, []);
  await talk.firstNews;
  assert.deepEqual(talk.heard, ["news"]);
});
