import * as z from "zod";
import { type Call, type Method, type Methods, onTab, type Result } from "../app.ts";
import { operate } from "../operations.ts";
import type { Finder } from "../page/find.ts";
import { issueRef, requiredSelector } from "../refs.ts";
import { missing, notFound } from "../rpc_error.ts";

const Found = z.object({ selector: z.string(), tag: z.string(), text: z.string() }).nullable();
const FoundAt = z.object({ index: z.number(), text: z.string() }).nullable();

function withRef(call: Call, selector: string): Result {
  const ref = `@${issueRef(call, selector)}`;
  return { selector, element_ref: ref, ref };
}

function finder(by: Finder, aliases = ["text", "value"]): Method {
  return onTab(async (call) => {
    const query = call.params.string(by, ...aliases) ?? missing(by);
    const name = call.params.string("name") ?? null;
    const exact = call.params.boolean("exact") ?? false;
    const echo = { [by]: query, ...by === "role" && { name }, ...by !== "testid" && { exact } };
    const found = await operate(call, Found, ["find", by, query, name, exact]) ?? notFound("Element not found", echo);
    return { action: `find.${by}`, ...echo, ...found, ...withRef(call, found.selector) };
  });
}

/** Counts among the matches, but stores a selector that counts among siblings, as cmux does. */
async function findAt(call: Call, position: number, isFirst = false): Promise<Result> {
  const selector = requiredSelector(call);
  const { index, text } = await operate(call, FoundAt, ["findAt", selector, position]) ??
    notFound("Element not found", { selector });
  return { ...withRef(call, isFirst ? selector : `${selector}:nth-of-type(${index + 1})`), text, index };
}

export const FIND_METHODS: Methods = {
  "browser.find.role": finder("role", ["value"]),
  "browser.find.text": finder("text"),
  "browser.find.label": finder("label"),
  "browser.find.placeholder": finder("placeholder"),
  "browser.find.alt": finder("alt"),
  "browser.find.title": finder("title"),
  "browser.find.testid": finder("testid", ["test_id", "value"]),
  "browser.find.first": onTab(async (call) => ({ ...await findAt(call, 0, true), index: undefined })),
  "browser.find.last": onTab(async (call) => ({ ...await findAt(call, -1), index: undefined })),
  "browser.find.nth": onTab((call) => findAt(call, call.params.integer("index", "nth") ?? missing("index"))),
};
