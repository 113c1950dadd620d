import assert from "node:assert/strict";
import { inspect } from "node:util";

/** A pattern for text that matches each of `patterns`. */
export function all(...patterns) {
  return (actual, where) => patterns.forEach((pattern) => assertLike(actual, pattern, where));
}

/** A pattern for text that does not match. */
export function not(pattern) {
  return (actual) => assert.doesNotMatch(actual, pattern);
}

/** A pattern for an object with at least these fields. */
export function having(fields) {
  return (actual, where) =>
    Object.entries(fields).forEach(([key, field]) => assertLike(actual?.[key], field, `${where}.${key}`));
}

/** Deep equality, except that a RegExp must match and a function must not throw. */
export function assertLike(actual, pattern, where = "value") {
  const message = `${where} is ${inspect(actual, { depth: 6 })}, expected ${inspect(pattern, { depth: 6 })}`;
  if (typeof pattern === "function") return pattern(actual, where);
  if (pattern instanceof RegExp) return assert(typeof actual === "string" && pattern.test(actual), message);
  if (typeof pattern !== "object" || pattern === null) return assert(Object.is(actual, pattern), message);
  assert(typeof actual === "object" && actual !== null && Array.isArray(actual) === Array.isArray(pattern), message);
  assert.deepEqual(Object.keys(actual).sort(), Object.keys(pattern).sort(), message);
  for (const key of Object.keys(pattern)) assertLike(actual[key], pattern[key], `${where}[${key}]`);
}

function assertStatus(spec, status) {
  const detail = spec.error ? `${spec.error.message}\n${spec.error.codeFrame ?? ""}` : inspect(spec.value);
  assert(spec.status === status, `${spec.id} is ${spec.status}, expected ${status}:\n${detail}`);
}

/** The spec passed, with a value like the one given. */
export function assertPassed(spec, ...value) {
  assertStatus(spec, "passed");
  if (value.length) assertLike(spec.value, value[0]);
}

/** The spec failed with a message like `pattern`. */
export function assertFailed(spec, pattern, status = "failed") {
  assertStatus(spec, status);
  assertLike(spec.error.message, pattern, "error.message");
}

export function assertExit(result, code) {
  assert(result.code === code, `Exit code ${result.code}, expected ${code}:\n${result.output}`);
}

/** Frames of our own code, or Deno's words for a crash. A user's own `file:line` is welcome. */
export function assertNoStackTrace(output) {
  assert.doesNotMatch(output, /^\s+at .*(file:\/\/|ext:|node:|\/dist\/)|error: Uncaught/m);
}

/** Polls for a state that sends no event, such as a process being gone. */
export async function eventually(attempt, limitMs = 20_000) {
  const deadline = performance.now() + limitMs;
  while (true) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}
