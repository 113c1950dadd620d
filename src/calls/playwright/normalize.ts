/** `locator.normalize`: a locator for the same element, by what a user sees of it. */
import { TabspecError } from "../../base/errors.ts";
import { NO_MATCH, type SelectorPart, type TextPattern } from "../../page/protocol.ts";
import { locatorSource } from "../../protocol/locator_source.ts";
import type { ReceiverOf } from "../../protocol/objects.ts";
import { type Call, onTab } from "../core/call.ts";
import { handOwn } from "../core/remotes.ts";
import type { OnTab } from "../core/scope.ts";
import { firstMatch } from "../core/shared/elements.ts";

type Link = ReceiverOf<"locator">["chain"][number];

const BY_ATTRIBUTE: Record<string, string> = {
  placeholder: "getByPlaceholder",
  alt: "getByAltText",
  title: "getByTitle",
};

function link(member: string, ...args: unknown[]): Link {
  return { member, args };
}

/** The engine writes `"text"s` for the whole text, `"text"i` for a part, or a RegExp. */
function readText(written: string, isInAttribute: boolean): { text: TextPattern; exact?: true } {
  const end = written.lastIndexOf(written[0]!);
  const [inner, flags] = [written.slice(1, end), written.slice(end + 1)];
  if (written[0] === "/") return { text: new RegExp(inner, flags) };
  const text: string = isInAttribute ? inner.replace(/\\(.)/gs, "$1") : JSON.parse(`"${inner}"`);
  return { text, ...flags !== "i" && { exact: true } };
}

function getBy(member: string, { text, exact }: ReturnType<typeof readText>): Link {
  return exact ? link(member, text, { exact }) : link(member, text);
}

function toLink({ name, source }: SelectorPart): Link {
  const [, head = source, attribute = "", value = ""] = /^([\w-]*)\[([^=]+)=(.*)\]$/s.exec(source) ?? [];
  switch (name) {
    case "nth":
      return source === "0" ? link("first") : link("nth", Number(source));
    case "internal:role": {
      if (!value) return link("getByRole", head);
      const { text, ...exactness } = readText(value, true);
      return link("getByRole", head, { name: text, ...exactness });
    }
    case "internal:testid":
      return link("getByTestId", readText(value, true).text);
    case "internal:attr":
      return getBy(BY_ATTRIBUTE[attribute]!, readText(value, true));
    case "internal:label":
      return getBy("getByLabel", readText(source, false));
    case "internal:text":
      return getBy("getByText", readText(source, false));
    case "internal:has-text":
      return link("filter", { hasText: readText(source, false).text });
    default:
      return link("locator", name === "css" ? source : `${name}=${source}`);
  }
}

export const normalize: Call<OnTab> = onTab({
  effect: "reads",
  about: "pageData",
  verb: "normalize",
  async run(scope) {
    const { tab, progress, remotes, context } = scope;
    const element = await firstMatch(scope);
    if (!element) throw new TabspecError(NO_MATCH, { next: "Wait for it first, or take a new snapshot for a ref" });
    const testIdAttribute = remotes.selectors?.testIdAttribute ?? context.testIdAttribute;
    const chain: Link[] = [];
    for (const { frameId, key } of [element, ...await tab.elements.ownersOf(progress, element.frameId)]) {
      const parts = await tab.elements.inFrame(progress, frameId, "bestSelector", key, testIdAttribute);
      chain.unshift(...parts.map(toLink), ...chain.length ? [link("contentFrame")] : []);
    }
    return handOwn("locator", { tab: remotes.browser.tabs.indexOf(tab), chain }, locatorSource(chain));
  },
});
