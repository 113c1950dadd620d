/** Holds a document still for a picture. Nothing here touches the DOM, so neither a CSP nor the page's observers notice. */
import { descendants, focusedElement, isFrame } from "./dom.ts";
import type { Box } from "./protocol.ts";
import { boxOf } from "./readers.ts";

export interface Freezing {
  animations?: boolean;
  caret?: boolean;
  style?: string;
}

const undo: (() => void)[] = [];

function override(element: Element, style: Keyframe): void {
  const animation = element.animate([style, style], { duration: Infinity });
  undo.push(() => animation.cancel());
}

function adoptStyle(roots: (Document | ShadowRoot)[], css: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  for (const root of roots) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    undo.push(() => root.adoptedStyleSheets = [...root.adoptedStyleSheets].filter((other) => other !== sheet));
  }
}

/** One that ends is taken to its end. One that does not is taken away, and starts again afterwards. */
function stopAnimation(animation: Animation): void {
  if (!animation.effect || !animation.playbackRate || animation.timeline !== document.timeline) return;
  if (animation.effect.getComputedTiming().endTime !== Infinity) return animation.finish();
  const wasPaused = animation.playState === "paused";
  animation.cancel();
  undo.push(() => wasPaused ? animation.pause() : animation.play());
}

function hideCaret(field: Element): void {
  override(field, { caretColor: "transparent" });
  if (getComputedStyle(field).caretColor === "rgba(0, 0, 0, 0)") return;
  // Only a more specific rule wins over an important one.
  adoptStyle([field.getRootNode() as ShadowRoot], ":not(#a#a#a#a) { caret-color: transparent !important }");
}

export function unfreeze(): void {
  while (undo.length) undo.pop()!();
}

export function freeze({ animations, caret, style }: Freezing): { hasChanged: boolean; isFocusInFrame: boolean } {
  unfreeze();
  const roots = animations || style
    ? [document, ...descendants(document).flatMap((each) => each.shadowRoot ?? [])]
    : [];
  if (style) adoptStyle(roots, style);
  if (animations) roots.flatMap((root) => root.getAnimations()).forEach(stopAnimation);
  const focused = focusedElement();
  if (caret && focused?.matches("input, textarea, :read-write")) hideCaret(focused);
  return { hasChanged: undo.length > 0, isFocusInFrame: !!focused && isFrame(focused) };
}

/** The families of the web fonts that are on their way. */
export function loadingFonts(): string[] {
  // A font is asked for only when text that needs it is laid out.
  document.documentElement?.getBoundingClientRect();
  const faces = [...document.fonts];
  let awaited = faces.filter(({ status }) => status === "loading");
  // WebKit says "error" of one that is still coming while a fallback is shown.
  if (!awaited.length && document.fonts.status === "loading") {
    awaited = faces.filter(({ status }) => status === "error");
  }
  return awaited.map(({ family }) => family.replace(/^"|"$/g, ""));
}

/** Where to paint over `elements`. They are hidden too, so that one which moves before the picture shows nothing. */
export function conceal(elements: Element[]): Box[] {
  return elements.flatMap((element) => {
    let { x, y, width, height } = boxOf(element);
    if (!width || !height) return [];
    override(element, { opacity: 0 });
    if (self !== top) {
      [width, height] = [Math.min(x + width, innerWidth), Math.min(y + height, innerHeight)];
      [x, y] = [Math.max(x, 0), Math.max(y, 0)];
      [width, height] = [width - x, height - y];
    }
    return width > 0 && height > 0 ? [{ x, y, width, height }] : [];
  });
}

/** Only from the top is what floats in the same place in a full-page picture of every driver. */
export function rewind(): void {
  const [left, top] = [scrollX, scrollY];
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  undo.push(() => scrollTo({ left, top, behavior: "instant" }));
}
