import assert from "node:assert/strict";

/** A REPL session over a bare client. */
export function replOf(client, fixed = { session: "test" }) {
  const send = (code, params) => client.ok("browser.repl.eval", { code, timeout_ms: 10_000, ...fixed, ...params });
  const repl = {
    send,
    /** The text of each line that the cell printed. */
    async lines(code, params) {
      const { ok, error, output } = await send(code, params);
      assert(ok, error);
      return output.map(({ text }) => text);
    },
    async error(code, params) {
      const { ok, error } = await send(code, params);
      assert(!ok, `The cell succeeded: ${code}`);
      return error;
    },
    /** Runs a function as a cell, and gives its result. */
    async run(action, ...args) {
      const lines = await repl.lines(`JSON.stringify([await (${action})(...${JSON.stringify(args)})])`);
      return JSON.parse(lines.at(-1))[0];
    },
  };
  return repl;
}
