import { button, withAttributes } from "./dom.ts";

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A report that a CI server shows over plain HTTP has no clipboard object.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return isCopied;
  }
}

export function copyButton(text: () => string): HTMLElement {
  const chip = button("chip", "Copy", async () => chip.textContent = await copy(text()) ? "Copied" : "Cannot copy");
  chip.addEventListener("blur", () => chip.textContent = "Copy");
  return withAttributes(chip, { "aria-live": "polite" });
}
