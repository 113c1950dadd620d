/** `addScriptTag` and `addStyleTag`. */
import * as z from "zod";
import { decodeText } from "../../base/text.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { readFile } from "../core/files.ts";
import type { OnTab } from "../core/scope.ts";
import { IN_DOCUMENT } from "./page_code.ts";

/** Runs in the page. A policy that forbids an inline tag says so by an event, a moment later. */
const ADD_TAG = `(tag) => new Promise((resolve, reject) => {
  const element = Object.assign(document.createElement(tag.name), tag.fields);
  const isInline = "textContent" in tag.fields;
  element.onerror = () => reject(new Error("Failed to load " + (element.src || element.href || "the " + tag.name)));
  element.addEventListener("securitypolicyviolation", () => reject(new Error("A Content Security Policy forbids it")));
  if (!isInline) element.onload = () => resolve(element);
  (document.head ?? document.documentElement).append(element);
  if (!isInline) return;
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => resolve(element);
  port2.postMessage(0);
})`;

const text = z.string().optional();

function adding(kind: "script" | "style"): Call<OnTab> {
  const shape = { url: text, path: text, content: text, type: kind === "script" ? text : z.undefined().optional() };
  const tag = z.strictObject(shape).refine(
    ({ url, path, content }) => url ?? path ?? content !== undefined,
    "expected an object with a `url`, `path` or `content` property",
  );
  return onTab({
    effect: "acts",
    isLong: true,
    verb: `add the ${kind}`,
    parameters: { tag },
    async run(scope, { tag: { url, path, content, type } }) {
      const source = path && `sourceURL=${path.replace(/[\r\n*]/g, "")}`;
      const textContent = path
        ? `${decodeText(await readFile(scope, path, "read"))}\n${
          kind === "script" ? `//# ${source}` : `/*# ${source}*/`
        }`
        : content;
      const fields = !url ? { textContent } : kind === "script" ? { src: url } : { rel: "stylesheet", href: url };
      const arg = { name: url && kind === "style" ? "link" : kind, fields: { ...type && { type }, ...fields } };
      return await IN_DOCUMENT.evaluateHandle!.run({ ...scope, label: `the ${kind} tag` }, {
        fn: ADD_TAG,
        arg,
        options: {},
      });
    },
  });
}

export const TAGS: Calls<OnTab> = { addScriptTag: adding("script"), addStyleTag: adding("style") };
