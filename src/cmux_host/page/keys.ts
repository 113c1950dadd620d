/** cmux's synthetic keys. They insert no text and move no focus. */
import { locate } from "./key_layout.ts";

function isTextField(element: Element): element is HTMLInputElement {
  return element.localName === "input" &&
    !/^(button|checkbox|color|file|hidden|image|radio|range|reset|submit)$/.test((element as HTMLInputElement).type);
}

function submitFrom(target: Element): void {
  if (!isTextField(target) || !target.form) return;
  const controls = [...target.form.elements] as HTMLInputElement[];
  if (controls.some(({ type }) => type === "submit") || controls.filter(isTextField).length === 1) {
    target.form.requestSubmit();
  }
}

export function sendKey(document: Document, action: "press" | "keydown" | "keyup", key: string): void {
  const target = (document.activeElement ?? document.documentElement) as HTMLElement;
  const [code, keyCode] = locate(key);
  const init = { key, code, keyCode, which: keyCode, bubbles: true, cancelable: true, composed: true };
  const send = (type: string) => target.dispatchEvent(new KeyboardEvent(type, init));
  if (action !== "press") return void send(action);

  const allowed = [send("keydown"), (key !== "Enter" && [...key].length > 1) || send("keypress"), send("keyup")];
  if (allowed.includes(false)) return;
  if (key === "Enter") submitFrom(target);
  const isPressable = target.matches(
    "button, [type=button], [type=submit], [type=reset], [type=checkbox], [type=radio]",
  );
  if (key === " " && isPressable) target.click();
}
