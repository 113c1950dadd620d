/** A body that is text: as a tree if it is JSON, as it came, and to copy or download. */
import type { TextPreview } from "../model.ts";
import { textBlock } from "./code.ts";
import { copyButton } from "./copy_button.ts";
import { loadData } from "./data_files.ts";
import { button, type Child, el } from "./dom.ts";
import { jsonTree } from "./json_tree.ts";

function download(text: string, name: string): void {
  const link = el("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function wholeText(text: string, digest: string): Child {
  const tree = jsonTree(text);
  const shown = el("div", "", tree ?? textBlock(text));
  const choices = !tree ? [] : Object.entries({ Tree: () => tree, Raw: () => textBlock(text) }).map(([name, view]) => {
    const chip = button("chip", name, () => {
      for (const each of choices) each.ariaPressed = `${each === chip}`;
      shown.replaceChildren(view());
    });
    chip.ariaPressed = `${name === "Tree"}`;
    return chip;
  });
  const save = button("chip", "Download", () => download(text, `${digest.slice(7, 19)}.${tree ? "json" : "txt"}`));
  return [el("div", "chips", choices, copyButton(() => text), save), shown];
}

export function textBody({ text, isCut, whole }: TextPreview, digest: string): HTMLElement {
  if (!text) return el("p", "dim", "Empty");
  if (!isCut) return el("div", "stack body", wholeText(text, digest));
  const rest = el("p", "dim small", `This is the start of blobs/${digest.slice("sha256:".length)} in the run folder.`);
  if (!whole) return el("div", "stack body", textBlock(text), rest);
  const holder = el("div", "body", el("p", "dim", "Loading…"));
  loadData(whole).then(
    (all) => holder.replaceChildren(el("div", "stack", wholeText(all, digest))),
    (error: Error) =>
      holder.replaceChildren(el("div", "stack", el("p", "notice", error.message), textBlock(text), rest)),
  );
  return holder;
}
