import { nameOf, pathOf, roleOf, squeeze, textOf } from "./elements.ts";

export type Finder = "role" | "text" | "label" | "placeholder" | "alt" | "title" | "testid";

function search(document: Document, by: Finder, query: string, name: string | null, exact: boolean) {
  const fits = (text: string | null, wanted = query) => {
    const [have, want] = [squeeze(text).toLowerCase(), squeeze(wanted).toLowerCase()];
    return exact ? have === want : have.includes(want);
  };
  const all = [...document.querySelectorAll("body *")];
  switch (by) {
    case "role":
      return all.find((element) => roleOf(element) === query.toLowerCase() && (!name || fits(nameOf(element), name)));
    case "text":
      return all.find((element) => fits(textOf(element)));
    case "label":
      return [...document.querySelectorAll("label")].find((label) => fits(textOf(label)))?.control ??
        all.find((element) => fits(element.getAttribute("aria-label")));
    case "testid":
      return all.find((element) =>
        ["data-testid", "data-test-id", "data-test"].some((attribute) => element.getAttribute(attribute) === query)
      );
    default:
      return all.find((element) => fits(element.getAttribute(by)));
  }
}

export function find(document: Document, by: Finder, query: string, name: string | null, exact: boolean) {
  const element = search(document, by, query, name, exact);
  return element ? { selector: pathOf(element), tag: element.localName, text: squeeze(textOf(element)) } : null;
}

/** @param index From the end if negative. */
export function findAt(document: Document, selector: string, index: number) {
  const matches = document.querySelectorAll(selector);
  if (index < 0) index += matches.length;
  const element = matches[index];
  return element ? { index, text: squeeze(textOf(element)) } : null;
}

export function count(document: Document, selector: string): number {
  return document.querySelectorAll(selector).length;
}
