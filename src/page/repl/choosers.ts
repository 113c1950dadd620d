/** Keeps file choosers from opening, and tells of them. The REPL's own event cannot name an input outside the document. */
import { beforeDefault } from "../cmux/before_default.ts";
import type { Reporter } from "../cmux/hub.ts";
import { intercept, listen } from "../cmux/natives.ts";

function isFileInput(node: unknown): node is HTMLInputElement {
  return node instanceof HTMLInputElement && node.type === "file" && !node.disabled;
}

export interface Choosers {
  /** A line names one by its place here. */
  inputs: HTMLInputElement[];
  /** To be called again after `document.open()`, which drops listeners. */
  listen(): void;
}

export function takeChoosers({ frame, post }: Reporter): Choosers {
  const inputs: HTMLInputElement[] = [];
  const take = (input: HTMLInputElement) =>
    post({ type: "chooser", frame, input: inputs.push(input) - 1, isMultiple: input.multiple });
  const onClick = (event: Event) => {
    const [input] = event.composedPath();
    if (isFileInput(input)) beforeDefault(event, () => (event.preventDefault(), take(input)));
  };
  // The window does not hear of an input that is not in the document.
  const watchIfDetached = (proceed: () => unknown, _: unknown, node: EventTarget) => {
    if (!isFileInput(node) || node.isConnected) return proceed();
    listen(node, "click", onClick);
    try {
      return proceed();
    } finally {
      node.removeEventListener("click", onClick, true);
    }
  };
  intercept(HTMLElement.prototype, "click", watchIfDetached);
  intercept(EventTarget.prototype, "dispatchEvent", watchIfDetached);
  intercept(
    HTMLInputElement.prototype,
    "showPicker",
    (proceed, _, input) => isFileInput(input) ? take(input) : proceed(),
  );
  return { inputs, listen: () => listen(self, "click", onClick) };
}
