/** A form control for each param, by the type of its default. */
import type { Json } from "../../../base/value_codec.ts";
import { el } from "../../../report/html/view/dom.ts";

type Control = HTMLInputElement | HTMLTextAreaElement;

export interface Field {
  name: string;
  element: HTMLElement;
  /** Only for a form that is valid. */
  read(): Json;
}

function input(
  properties: { type: string; value?: string; checked?: boolean; step?: string; required?: boolean },
): HTMLInputElement {
  return Object.assign(el("input"), properties);
}

function textArea(value: string): HTMLTextAreaElement {
  return Object.assign(el("textarea"), { value, rows: Math.min(12, value.split("\n").length + 1), spellcheck: false });
}

function jsonArea(value: Json): HTMLTextAreaElement {
  const line = JSON.stringify(value);
  const area = textArea(line.length <= 60 ? line : JSON.stringify(value, null, 2));
  area.addEventListener("input", () => {
    try {
      JSON.parse(area.value);
      area.setCustomValidity("");
    } catch (error) {
      area.setCustomValidity(`This is not JSON: ${(error as Error).message}`);
    }
  });
  return area;
}

function controlFor(name: string, value: Json): [control: Control, read: () => Json, kind?: string] {
  if (typeof value === "boolean") {
    const box = input({ type: "checkbox", checked: value });
    return [box, () => box.checked];
  }
  if (typeof value === "number") {
    const box = input({ type: "number", step: "any", required: true, value: `${value}` });
    return [box, () => box.valueAsNumber];
  }
  if (typeof value === "string") {
    const type = /password/i.test(name) ? "password" : "text";
    const box = /[\r\n]/.test(value) ? textArea(value) : input({ type, value });
    // A text area changes line ends, which a value that nobody touched should keep.
    const shown = box.value;
    return [box, () => box.value === shown ? value : box.value];
  }
  const area = jsonArea(value);
  return [area, () => JSON.parse(area.value), "JSON"];
}

export function field(name: string, value: Json, index: number): Field {
  const [control, read, kind] = controlFor(name, value);
  // A name such as "append" would hide that member of the form, which ours therefore never uses.
  Object.assign(control, { name, id: `field-${index}` });
  const label = Object.assign(el("label", "", name), { htmlFor: control.id });
  return { name, read, element: el("div", "field", el("div", "", label, kind && el("span", "kind", kind)), control) };
}
