/** Runs scripts in a view, and ends the calls whose document has gone: WebKit leaves that to its garbage collector. */
import { invoke } from "./async.js";

export const WORLDS = { page: null, isolated: "isolated", agent: "agent" };
/** For our own questions, out of every script's reach. */
const OWN_WORLD = "engine";
/** Answers that the old document gave while it unloaded may still be in the main loop's queue. */
const LAST_ANSWERS_MS = 20;
export const GONE = { ok: false, gone: true, message: "Completion handler for function call is no longer reachable" };

function toResult(value) {
  if (value.is_undefined()) return { ok: true };
  const json = value.to_json(0);
  if (json !== null) return { ok: true, json };
  value.get_context().clear_exception();
  return { ok: false, message: "The result cannot be written as JSON" };
}

export class Calls {
  #webView;
  #pending = new Set();

  constructor(webView) {
    this.#webView = webView;
  }

  ask(expression) {
    return invoke(this.#webView, "evaluate_javascript", expression, -1, OWN_WORLD, null);
  }

  run(body, world) {
    return new Promise((resolve) => {
      const call = {
        hasStarted: false,
        settle: (result) => {
          this.#pending.delete(call);
          resolve(result);
        },
      };
      this.#pending.add(call);
      // Answers and commits arrive in order, so this tells which side of a commit the call landed on.
      this.#webView.evaluate_javascript("0", -1, OWN_WORLD, null, null, () => call.hasStarted = true);
      // A C string ends at a NUL. In a literal, where one belongs, the escape means the same.
      const source = body.replaceAll("\0", "\\x00");
      invoke(this.#webView, "call_async_javascript_function", source, -1, null, WORLDS[world], null)
        .then(toResult)
        .catch(({ message }) => message.includes(GONE.message) ? GONE : { ok: false, message })
        .then(call.settle);
    });
  }

  documentReplaced() {
    const orphans = [...this.#pending].filter((call) => call.hasStarted);
    if (orphans.length) setTimeout(() => orphans.forEach((call) => call.settle(GONE)), LAST_ANSWERS_MS);
  }

  processEnded() {
    for (const call of this.#pending) call.settle(GONE);
  }
}
