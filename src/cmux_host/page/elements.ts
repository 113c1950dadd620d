/** What the host's page scripts say about an element. */
const PATH_LEVELS = 6;

export function squeeze(text: string | null | undefined): string {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

export function textOf(element: Element): string {
  return (element as HTMLElement).innerText || element.textContent || "";
}

/** Looks only at the element's own style, not at its ancestors'. */
export function isVisible(element: Element, minOpacity = 0): boolean {
  const { width, height } = element.getBoundingClientRect();
  const { display, visibility, opacity } = getComputedStyle(element);
  return width > 0 && height > 0 && display !== "none" && visibility !== "hidden" && Number(opacity) > minOpacity;
}

/** A short selector, which may well match another element first. */
export function pathOf(element: Element): string {
  const steps: string[] = [];
  for (let at: Element | null = element; at && steps.length < PATH_LEVELS; at = at.parentElement) {
    const id = at.getAttribute("id");
    if (id) return [`#${CSS.escape(id)}`, ...steps].join(" > ");
    const tag = at.localName;
    const sameTag = [...at.parentElement?.children ?? []].filter((sibling) => sibling.localName === tag);
    steps.unshift(CSS.escape(tag) + (sameTag.length > 1 ? `:nth-of-type(${sameTag.indexOf(at) + 1})` : ""));
  }
  return steps.join(" > ");
}

export function roleOf(element: Element): string | undefined {
  const given = squeeze(element.getAttribute("role")).toLowerCase();
  if (given) return given;
  const tag = element.localName;
  if (tag === "input") {
    const { type } = element as HTMLInputElement;
    if (type === "checkbox" || type === "radio") return type;
    return ["submit", "button", "reset"].includes(type) ? "button" : "textbox";
  }
  if (tag === "a") return element.hasAttribute("href") ? "link" : undefined;
  if (/^h[1-6]$/.test(tag)) return "heading";
  return { button: "button", summary: "button", textarea: "textbox", select: "combobox", li: "listitem" }[tag];
}

/** A password is as good a name as any. */
export function nameOf(element: Element, usesLabels = false): string {
  const labels = squeeze(element.getAttribute("aria-labelledby")).split(" ")
    .map((id) => element.ownerDocument.getElementById(id)?.textContent ?? "");
  const input = element.localName === "input" ? element as HTMLInputElement : undefined;
  const sources = [
    element.getAttribute("aria-label"),
    labels.join(" "),
    usesLabels ? [...(element as HTMLInputElement).labels ?? []].map(textOf).join(" ") : "",
    input?.placeholder,
    input?.value,
    element.getAttribute("title"),
  ];
  return sources.map(squeeze).find(Boolean) ?? squeeze(textOf(element)).slice(0, 120);
}
