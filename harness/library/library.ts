/** The built library, and what its tests share. */
import assert from "node:assert/strict";
import { assertLike } from "../support/expect.ts";

const RUNNER_URL = new URL("../../dist/runner.js", import.meta.url).href;
export const library = await import(RUNNER_URL);
/** The browser's pipes and timers outlive a step. */
export const LOOSE = { sanitizeOps: false, sanitizeResources: false };
/** No script here comes near these; they only keep a loaded machine from failing one. */
export const PATIENT = { timeout: 120_000, actionTimeout: 60_000 };

export const html = (body, headers = {}) => () =>
  new Response(`<!doctype html>${body}`, { headers: { "content-type": "text/html", ...headers } });

export function scriptsOn(tab) {
  const run = (code, options) => library.runScript(tab, { code, ...options });
  return { run, valueOf: async (code, options) => (await run(code, options)).value };
}

/** @returns The error, which is exactly of that class. */
export async function failure(promise, Kind, pattern) {
  const error = await promise.then((result) => assert.fail(`It passed with ${Deno.inspect(result?.value)}`), (e) => e);
  assert.equal(error.constructor, Kind, error.stack);
  assertLike(error.message, pattern, "error.message");
  return error;
}
