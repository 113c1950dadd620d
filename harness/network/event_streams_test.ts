import assert from "node:assert/strict";
import { assertNoLeak } from "../secrets/leaks.ts";
import { runSpecs } from "../support/cli.ts";
import { assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html } from "../support/routes.ts";
import { responseTo } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";

const SECRET = "violet-Anchor-93-tundra";

const PAGE = `<script>
  const source = new EventSource("/events");
  window.log = [];
  source.onerror = () => log.push("error");
  source.onmessage = ({ data }) => log.push(data);
</script>`;

const SPEC = `
await tab.goto("/");
for (const [i, body] of ["one\\ntwo", secret("WORD")].entries()) {
  await tab.evaluate(() => fetch("/").then((got) => got.text()));
  await expect.poll(() => tab.evaluate("log.length")).toBe(i + 1);
  await tab.evaluate((body) => void fetch("/say", { method: "POST", body }), body);
  await expect.poll(() => tab.evaluate("log.at(-1)")).toBe(body);
}
return tab.evaluate("[log.length, source.readyState]");`;

Deno.test("a replayed event stream stays open, and each event waits for the write that it followed", async () => {
  using project = createProject(specFiles({ feed: SPEC }));
  const run = (...args) => runSpecs(project, ["--secret", "WORD", ...args], { env: { WORD: SECRET } });
  {
    let feed;
    const say = (text) => feed.enqueue(new TextEncoder().encode(`${text.replace(/^/gm, "data: ")}\n\n: beat\n\n`));
    await using server = startServer({
      "/": html(PAGE),
      "/events": () =>
        new Response(new ReadableStream({ start: (opened) => (feed = opened, say("hello")) }), {
          headers: { "content-type": "text/event-stream" },
        }),
      "/say": async (request) => (say(await request.text()), new Response(null, { status: 204 })),
    });
    const live = await run("--base-url", server.origin, "--record", "rec");
    assertPassed(live.spec("feed"), [3, 1]);
    assert.equal(responseTo(live.spec("feed"), "/events").events.length, 3);
    assertNoLeak([SECRET], live.output, [project.out, project.path("rec")]);
  }
  for (const args of [[], ["--base-url", "https://feed.test"]]) {
    const replayed = (await run("--replay", "rec", ...args)).spec("feed");
    assertPassed(replayed, [3, 1]);
    assert.equal(responseTo(replayed, "/events").answeredBy, "replay");
  }
});
