/** A script's selectors in the words of Playwright's locators. */
import { GET_BY_FORMS, parseGetBy } from "../../../page/get_by_syntax.ts";
import { leadingRef, splitSelector } from "../../../page/selector_syntax.ts";
import { literalOf } from "./tree.ts";

const GET_BY: Record<string, string> = {
  label: "getByLabel",
  placeholder: "getByPlaceholder",
  altText: "getByAltText",
  title: "getByTitle",
  testId: "getByTestId",
};
/** What only a script's selectors have. */
const OWN_SYNTAX = /^(p-)?[a-z-]+\/|::?-p-|:contains\(/;

function written(value: unknown): string {
  return typeof value === "string" ? literalOf(value) : String(value);
}

function getBy(form: string, body: string): string | undefined {
  const step = parseGetBy(form, body);
  if (step.by === "role") {
    const options = Object.entries(step.options).map(([key, value]) => `${key}: ${written(value)}`).join(", ");
    return `getByRole(${literalOf(step.role)}${options && `, { ${options} }`})`;
  }
  if (!("text" in step)) return undefined;
  return `${GET_BY[step.by]}(${written(step.text)}${"exact" in step && step.exact ? ", { exact: true }" : ""})`;
}

function linkOf(part: string, isUnique: boolean): string | undefined {
  const [, form = "", body = ""] = /^([a-z]+)\/(.*)$/s.exec(part) ?? [];
  if (GET_BY_FORMS.includes(form)) return getBy(form, body);
  // Among several, a script ranks them by how well they fit, and Playwright does not.
  if (form === "text") return isUnique ? `getByText(${literalOf(body)}).filter({ visible: true })` : undefined;
  if (form === "xpath") return `locator(${literalOf(`xpath=${body}`)})`;
  if (form === "pierce") return `locator(${literalOf(body)})`;
  const [, name, role] = /^aria\/([^[]+)\[role=["']?(\w+)["']?\]$/.exec(part) ?? [];
  if (name && role && isUnique) {
    return `getByRole(${literalOf(role)}, { name: ${literalOf(name.trim())}, exact: true })`;
  }
  if (/^nth=\d+$/.test(part)) return `nth(${part.slice(4)})`;
  if (part === "visible=true") return "filter({ visible: true })";
  return OWN_SYNTAX.test(part) || leadingRef(part) !== undefined ? undefined : `locator(${literalOf(part)})`;
}

/** Such as `getByRole("button")`, to be called on a page or a locator. Undefined if Playwright has no such form. */
export function locatorFor(selector: string, isUnique: boolean): string | undefined {
  try {
    const links = splitSelector(selector).map((part) => linkOf(part, isUnique));
    return links.includes(undefined) ? undefined : links.join(".");
  } catch {
    // It is malformed, and stands where the script never came.
    return undefined;
  }
}
