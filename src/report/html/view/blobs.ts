/** Shows stored content: bodies and pictures. */
import type { BodyRecord } from "../../../evidence/record.ts";
import type { Preview, Previews } from "../model.ts";
import { textBlock } from "./code.ts";
import { button, type Child, el, withAttributes } from "./dom.ts";
import { byteSize } from "./labels.ts";
import { textBody } from "./text_body.ts";

const LEFT_OUT: Preview = { kind: "unavailable", reason: "No preview: this spec has too many. See the run folder." };

export function previewOf(previews: Previews, digest: string): Preview {
  return Object.hasOwn(previews, digest) ? previews[digest]! : LEFT_OUT;
}

export function notice(text: string): HTMLElement {
  return el("p", "notice", text);
}

export function image(url: string, description: string): HTMLImageElement {
  const element = el("img");
  element.loading = "lazy";
  element.alt = description;
  element.draggable = false;
  element.addEventListener("error", () => element.replaceWith(notice(`Cannot load the picture: ${description}`)));
  element.src = url;
  return element;
}

/** A small picture that grows when pressed. */
export function thumbnail(url: string, description: string): HTMLElement {
  const element = button("thumbnail", image(url, description), () => {
    element.ariaExpanded = `${element.ariaExpanded !== "true"}`;
  });
  return withAttributes(element, { "aria-expanded": "false" });
}

export function blobView(previews: Previews, digest: string, description: string): Child {
  const preview = previewOf(previews, digest);
  if (preview.kind === "unavailable") return notice(preview.reason);
  if (preview.kind === "image") return thumbnail(preview.url, description);
  if (preview.kind === "text") return textBody(preview, digest);
  const rest = preview.isCut ? `This is the start of blobs/${digest.slice("sha256:".length)} in the run folder.` : "";
  return [textBlock(preview.hex.replace(/..(?!$)/g, "$& ")), el("p", "dim small", "Not text, so shown in hex. ", rest)];
}

const LOSSES = {
  incomplete: "incomplete",
  lost: "body lost",
  tooLarge: "too large",
  redirect: "redirect",
  failed: "failed",
};

/** Its size, or why there is none. */
export function bodySummary(body: BodyRecord): string {
  return "missing" in body ? LOSSES[body.missing] : byteSize(body.size);
}

export function bodyView(previews: Previews, body: BodyRecord, description: string): Child {
  if (!("missing" in body)) return blobView(previews, body.digest, description);
  const partial = body.partial && blobView(previews, body.partial.digest, description);
  return [notice(`No whole body (${bodySummary(body)}): ${body.reason}`), partial];
}
