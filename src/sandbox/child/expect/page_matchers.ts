/** The matchers for our own objects. The host runs those that retry. */
import { assertionHead } from "../../../protocol/expect.ts";
import type { Kind, Receiver } from "../../../protocol/objects.ts";
import { track } from "../call_tracking.ts";
import { type Host, receivers, standIn } from "../host.ts";
import { type Assertion, misuse, report, titleOf } from "./assertion.ts";

/** The kinds of subject that each takes. */
export function pageMatchers({ vocabulary }: Pick<Host, "vocabulary">): Record<string, Kind[]> {
  return { __proto__: null!, ...vocabulary.matchers, toBeOK: ["response"] };
}

function receiverFor(assertion: Assertion, name: string): Receiver | Promise<unknown> {
  const { subject } = assertion;
  const [receiver, kinds] = [receivers.get(subject as object), pageMatchers(assertion.host)[name]!];
  if (receiver && kinds.includes(receiver.kind)) return receiver;
  // As tab.ref() gives: a promise that can be used as a handle.
  if (subject instanceof Promise && "boundingBox" in subject && kinds.includes("handle")) return subject;
  const isPromise = subject instanceof Promise;
  const given = receiver ? `a ${receiver.kind}` : isPromise ? "a promise" : Deno.inspect(subject).slice(0, 100);
  const example = kinds[0] === "locator" ? "page.locator(selector)" : kinds[0] === "tab" ? "page" : "response";
  throw misuse(
    titleOf(assertion, name),
    `it takes a ${kinds.join(" or a ")}, and was given ${given}`,
    isPromise ? "Put await before it, inside expect(…)" : `Write expect(${example}).${name}(…)`,
  );
}

/** Only a URL's text crosses from the host, and only plain data crosses to it. */
function adaptUrlTest(expected: unknown): unknown {
  if (expected instanceof URL) return expected.href;
  if (typeof expected === "function") return standIn(expected, (href) => expected(new URL(href as string)));
  return expected;
}

function checkStatus(assertion: Assertion): void {
  receiverFor(assertion, "toBeOK");
  const response = assertion.subject as { ok(): boolean; status(): number; url(): string };
  if (response.ok() === !assertion.isNot) return;
  throw new Error(
    `${titleOf(assertion, "toBeOK")}() failed for ${response.url()}\n` +
      `Expected: ${assertion.isNot ? "not " : ""}a status from 200 to 299\nReceived: ${response.status()}`,
  );
}

/** The host adds Playwright's phrase to a failure, but that of an aborted assertion is made in this process. */
function headed(error: Error, receiver: Receiver | Promise<unknown>, matcher: string): Error {
  if (!("cause" in error) || !("kind" in receiver) || receiver.dialect === "script") return error;
  error.message += `\nPlaywright says: ${assertionHead(receiver.kind, matcher)}`;
  return error;
}

export function matchOnPage(assertion: Assertion, name: string, args: unknown[], site: Error): Promise<unknown> {
  const { host, isNot, timeout } = assertion;
  const recover = (error: unknown) => report(assertion, site, error);
  if (name === "toBeOK") {
    return track(
      { name: titleOf(assertion, name), site, effect: "asserts" },
      Promise.try(checkStatus, assertion).catch(recover),
    );
  }
  const receiver = receiverFor(assertion, name);
  if (name === "toContainClass" && [args[0]].flat().some((each) => each instanceof RegExp)) {
    throw misuse(titleOf(assertion, name), "it takes names of classes, not a RegExp", "Use toHaveClass() for a RegExp");
  }
  const matcher = `${isNot ? "not." : ""}${name}`;
  const sent = name === "toHaveURL" ? [adaptUrlTest(args[0]), ...args.slice(1)] : args;
  return host.call(receiver, `expect.${matcher}`, sent, undefined, {
    name: titleOf(assertion, name),
    defaultTimeout: timeout,
    recover: (error) => recover(headed(error as Error, receiver, matcher)),
  });
}
