/** The script's side of `expect.poll` and `toPass`. The host keeps the time, and asks for each try. */
import { GLOBAL } from "../../../protocol/objects.ts";
import { standIn } from "../host.ts";
import { type Assertion, misuse, report, titleOf } from "./assertion.ts";

function functionOf({ subject }: Assertion, what: string): () => unknown {
  if (typeof subject === "function") return subject as () => unknown;
  throw misuse(what, "its subject is not a function", "Pass what is to be tried again as async () => …");
}

/** @param match Throws unless the value is as expected. */
export function poll(assertion: Assertion, name: string, match: (value: unknown) => unknown, site: Error) {
  const produce = functionOf(assertion, "expect.poll");
  let fatal: { error: unknown } | undefined;
  const attempt = standIn(produce, async () => {
    const value = await Promise.try(produce).catch((error) => void (fatal = { error }));
    if (!fatal) await match(value);
    return !fatal;
  });
  return assertion.host.call(GLOBAL, "expect.poll", [attempt, assertion.poll], undefined, {
    name: `expect.poll(…).${name}`,
    defaultTimeout: assertion.timeout,
    encloses: attempt,
    recover: (error) => report(assertion, site, fatal ? fatal.error : error),
  });
}

export function toPass(assertion: Assertion, args: unknown[], site: Error): Promise<unknown> {
  const name = titleOf(assertion, "toPass");
  const block = functionOf(assertion, name);
  const attempt = standIn(block, async () => {
    try {
      await block();
    } catch (error) {
      if (assertion.isNot) return true;
      throw error;
    }
    if (assertion.isNot) throw new Error("it passed, and was expected not to");
    return true;
  });
  return assertion.host.call(GLOBAL, "expect.toPass", [attempt, ...args], undefined, {
    name,
    encloses: attempt,
    recover: (error) => report(assertion, site, error),
  });
}
