// An agent's host under Node, as docs/reference/service.md describes one.
import process from "node:process";

const [origin, token] = process.argv.slice(2);
const post = (path, bearer, body) =>
  fetch(origin + path, { method: "POST", headers: { authorization: `Bearer ${bearer}` }, body, duplex: "half" });

const { readable, writable } = new TextEncoderStream();
const turn = writable.getWriter();
turn.write("\n");
const answer = await post("/api/threads/node/turn", token, readable);

await turn.write(`${JSON.stringify({ type: "call_start", callId: "c" })}\n`);
// On a busy machine, a run would not wait long enough for its call.
const thread = () => fetch(`${origin}/api/threads/node`, { headers: { authorization: `Bearer ${token}` } });
while (!(await (await thread()).json()).turns[0].rows.length);
const run = await post(
  "/api/runs",
  answer.headers.get("tabspec-capability"),
  JSON.stringify({ code: "1", callId: "c" }),
);
await turn.close();
console.log(run.status, JSON.parse((await answer.text()).trim().split("\n").at(-1)).status);
