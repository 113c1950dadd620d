/** Tabs, which are one stop for the Tab key. A panel is built when it is first shown. */
import { button, type Child, el, withAttributes } from "./dom.ts";

export interface Tab {
  name: string;
  count?: number;
  build(): Child;
}

export interface Tabs {
  element: HTMLElement;
  /** @param content Replaces what its panel has. */
  show(name: string, content?: Child): void;
}

export function tabs(label: string, all: Tab[]): Tabs {
  const holder = el("div");
  const panels = new Map<string, HTMLElement>();
  const show = (name: string, content?: Child) => {
    if (content || !panels.has(name)) {
      const panel = el("div", "stack", content ?? all.find((tab) => tab.name === name)!.build());
      panels.set(name, withAttributes(panel, { role: "tabpanel", "aria-label": name }));
    }
    holder.replaceChildren(panels.get(name)!);
    for (const [i, handle] of handles.entries()) {
      const isShown = all[i]!.name === name;
      withAttributes(handle, { "aria-selected": `${isShown}`, tabindex: isShown ? "0" : "-1" });
    }
  };
  const handles = all.map(({ name, count }, i) => {
    const handle = button("", [name, count !== undefined && el("span", "dim", ` ${count}`)], () => show(name));
    handle.addEventListener("keydown", (event) => {
      const by = ["ArrowLeft", "", "ArrowRight"].indexOf(event.key) - 1;
      if (Math.abs(by) !== 1 || event.altKey || event.metaKey) return;
      event.preventDefault();
      const next = (i + by + all.length) % all.length;
      show(all[next]!.name);
      handles[next]!.focus();
    });
    return withAttributes(handle, { role: "tab" });
  });
  show(all[0]!.name);
  const list = withAttributes(el("div", "tabs", handles), { role: "tablist", "aria-label": label });
  return { element: el("div", "stack", list, holder), show };
}
