/** Builds elements. A string only ever becomes a text node, so nothing recorded can become markup. */

export type Child = Node | string | false | null | undefined | Child[];

/** Control characters, and those that reorder the text around them. */
// deno-lint-ignore no-control-regex
const UNSEEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g;

function spellOut(text: string): string {
  return text.replace(UNSEEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function append(parent: ParentNode, child: Child): void {
  if (Array.isArray(child)) { for (const each of child) append(parent, each); }
  else if (child) parent.append(typeof child === "string" ? spellOut(child) : child);
}

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  append(element, children);
  return element;
}

/** Only attributes that neither load nor run anything. */
type Attributes = { [name in `aria-${string}` | "role" | "title" | "tabindex" | "type" | "placeholder"]?: string };

export function withAttributes<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  return element;
}

export function button(className: string, label: Child, onClick: () => void): HTMLButtonElement {
  const element = withAttributes(el("button", className, label), { type: "button" });
  element.addEventListener("click", onClick);
  return element;
}

/** A line that opens. What is inside is built when it first does. */
export function disclosure(className: string, summary: Child, inside: () => Child): HTMLDetailsElement {
  const details = el("details", className, el("summary", "", summary));
  details.addEventListener("toggle", () => details.append(el("div", "inside", inside())), { once: true });
  return details;
}

/** Renders `size` items at a time, because a spec may have 50,000. Item `notable` is shown from the start. */
export function paged<Item>(items: Item[], size: number, render: (item: Item) => Child, notable = 0): HTMLElement {
  const list = el("div", "paged");
  const show = (start: number, end: number): DocumentFragment => {
    const page = document.createDocumentFragment();
    append(page, items.slice(start, end).map(render));
    return page;
  };
  const gap = (start: number, end: number): Child => {
    if (start >= end) return undefined;
    const next = Math.min(end, start + size);
    const label = next === end ? `Show ${end - start} more` : `Show ${size} more of ${end - start}`;
    const more = button("more", label, () => {
      const page = show(start, next);
      const first = page.firstElementChild as HTMLElement | null;
      append(page, gap(next, end));
      more.replaceWith(page);
      // The keyboard carries on from where the button was.
      if (first) withAttributes(first, { tabindex: "-1" }).focus({ preventScroll: true });
    });
    return more;
  };
  const far = Math.max(size, notable - Math.floor(size / 2));
  const end = notable < size ? size : far + size;
  append(list, [show(0, size), notable >= size && [gap(size, far), show(far, end)], gap(end, items.length)]);
  return list;
}
