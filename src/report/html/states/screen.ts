/** Shows one page state at a time, at its own size and scaled to fit. */
import type { StateRef } from "../../../evidence/record.ts";
import type { PageState } from "../../../evidence/states/format.ts";
import { readState } from "../../../evidence/states/read.ts";
import type { Side } from "../model.ts";
import { image, notice, previewOf } from "../view/blobs.ts";
import { textBlock } from "../view/code.ts";
import { append, button, disclosure, el, withAttributes } from "../view/dom.ts";
import type { ViewerHost } from "./host.ts";
import { rebuild, sandboxed } from "./rebuild.ts";
import { Blobs, Resources } from "./resources.ts";
import { whereabouts } from "./whereabouts.ts";

const OUTLINE = { outline: "3px solid #e5197f", outlineOffset: "1px" };

/** A picture of the page, for when there is no state. */
export interface StandIn {
  digest: string;
  description: string;
}

export class Screen {
  /** Has something only if the step's element cannot be seen. */
  readonly hint: HTMLElement = el("span", "hint");
  readonly #address = el("div", "address");
  readonly #glass = el("div", "glass");
  readonly #aria = el("div");
  readonly element = el("div", "stack", el("div", "screen", this.#address, this.#glass), this.#aria);
  /** On a narrow screen, a page that is scaled to fit cannot be read. */
  readonly zoom: HTMLElement = withAttributes(
    button("chip", "Actual size", () => this.zoom.ariaPressed = `${this.#glass.classList.toggle("actual")}`),
    { "aria-pressed": "false" },
  );
  readonly #blobs: Blobs;
  #turn = 0;

  /** @param onShown Hears the documents of each state that is shown. */
  constructor(readonly side: Side, readonly host: ViewerHost, readonly onShown: (documents: Document[]) => void) {
    this.#blobs = new Blobs(side.previews, host);
    new ResizeObserver(() => this.#glass.style.setProperty("--room", `${this.#glass.clientWidth}`)).observe(
      this.#glass,
    );
  }

  /** @param isOwn The state is that of the step, so its marks belong. */
  async show(ref: StateRef | undefined, isOwn: boolean, standIn?: StandIn): Promise<void> {
    const turn = ++this.#turn;
    this.element.ariaBusy = "true";
    try {
      const state = ref && await readState(this.side.spec, ref, (digest) => this.#blobs.bytes(digest));
      if (turn !== this.#turn) return;
      if (!state) this.#say("No state of the page was taken up to this step.", standIn);
      else if ("leftOut" in state) this.#say(`This state of the page was left out: ${state.leftOut}.`, standIn);
      else await this.#build(state, isOwn, turn);
    } catch (error) {
      if (turn === this.#turn) this.#say(`Cannot show this state of the page: ${(error as Error).message}`);
    }
    if (turn === this.#turn) this.element.ariaBusy = "false";
  }

  #say(text: string, standIn?: StandIn): void {
    for (const part of [this.#address, this.#aria, this.hint]) part.replaceChildren();
    const preview = standIn && previewOf(this.side.previews, standIn.digest);
    if (standIn && preview?.kind === "image") {
      this.#glass.replaceChildren(image(preview.url, standIn.description), notice(`${text} ${standIn.description}.`));
    } else this.#glass.replaceChildren(notice(text));
    this.onShown([]);
  }

  async #build(state: PageState, isOwn: boolean, turn: number): Promise<void> {
    const { document: stored, viewport: { width, height }, point, resources, ariaSnapshot } = state;
    const frame = withAttributes(sandboxed(el("iframe")), { title: "The page" });
    // A frame's color-scheme decides its document's prefers-color-scheme.
    frame.classList.toggle("dark", !!stored.prefersDark);
    // The last state stays in sight until this one is whole.
    const sheet = el("div", "sheet building", frame);
    Object.assign(sheet.style, { width: `${width}px`, height: `${height}px` });
    const { frameUrl } = this.host;
    if (frameUrl) frame.src = frameUrl;
    this.#glass.append(sheet);
    if (frameUrl) await new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
    if (!frame.contentDocument) throw new Error("its frame did not load");
    const focused = document.activeElement as HTMLElement | null;
    const known = new Resources({ ...this.side.spec.earlierResources, ...resources }, this.#blobs);
    const { documents, target } = await rebuild(frame, stored, known, this.host);
    if (turn !== this.#turn) return sheet.remove();
    // A modal dialog takes the focus as it opens.
    if (document.activeElement === frame) focused?.focus({ preventScroll: true });
    if (isOwn) target?.animate([OUTLINE, OUTLINE], { fill: "forwards" });
    if (isOwn && point) {
      const dot = withAttributes(el("div", "point"), { role: "img", "aria-label": "Where the pointer acted" });
      const view = frame.contentWindow!;
      const [x, y] = [point.x + view.scrollX, point.y + view.scrollY];
      const place = () => Object.assign(dot.style, { left: `${x - view.scrollX}px`, top: `${y - view.scrollY}px` });
      view.addEventListener("scroll", place);
      place();
      sheet.append(dot);
    }
    for (const other of [...this.#glass.children]) if (other !== sheet) other.remove();
    this.#glass.style.setProperty("--width", `${width}`);
    this.#glass.style.setProperty("--height", `${height}`);
    sheet.classList.remove("building");
    this.#address.replaceChildren(el("span", "", stored.url));
    this.hint.replaceChildren();
    append(this.hint, isOwn && target && whereabouts(target, documents[0]!));
    const aria = disclosure("fold", "Accessibility snapshot", () => textBlock(ariaSnapshot));
    aria.open = !!this.#aria.querySelector("[open]");
    this.#aria.replaceChildren(aria);
    this.onShown(documents);
  }
}
