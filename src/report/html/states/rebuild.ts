/**
 * Builds a page state in a frame that runs no script and makes no request. rrweb's own `rebuild` would load what
 * the page loaded, and needs scripts for a canvas.
 */
import type { StateDocument, StateNode } from "../../../evidence/states/format.ts";
import { STATE_POLICY } from "../model.ts";
import type { ViewerHost } from "./host.ts";
import type { Resources } from "./resources.ts";
import { ELEMENT, iconFrom, SVG, TEXT } from "./sprites.ts";

const [MATHML, XLINK] = ["http://www.w3.org/1998/Math/MathML", "http://www.w3.org/1999/xlink"];
/** rrweb tells only which elements are SVG. */
const MATH_TAGS =
  /^(m(ath|[inos]|text|space|row|frac|sqrt|root|style|error|padded|phantom|sub|sup|subsup|under|over|underover|multiscripts|prescripts|table|tr|td|action)|semantics|annotation(-xml)?)$/;
const LEFT_OUT_TAGS = /^(script|noscript|base|meta|link|track)$/i;
/** What runs or loads something, takes the focus, or is rrweb's own. */
const LEFT_OUT_ATTRIBUTES =
  /^(on|rr_|_cssText$|(src|srcset|srcdoc|poster|background|data|code|codebase|ping|attributionsrc|autofocus|sandbox|allow|loading|is)$)/i;
const PICTURE_ATTRIBUTES: Record<string, string> = { img: "src", input: "src", video: "poster", image: "href" };

/** The markup that a state is built in. */
export function emptyPage(compatMode: string): string {
  const doctype = compatMode === "BackCompat" ? "" : "<!doctype html>";
  return `${doctype}<meta http-equiv="Content-Security-Policy" content="${STATE_POLICY}">`;
}

/** Must come before the frame is in a document. Its origin stays ours, so that we can reach in. */
export function sandboxed<Frame extends Element>(frame: Frame): Frame {
  frame.setAttribute("sandbox", "allow-same-origin");
  return frame;
}

function blankPicture(width: unknown, height: unknown): string {
  const svg = `<svg xmlns="${SVG}" width="${Number(width)}" height="${Number(height)}"/>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

class Builder {
  readonly loading: Promise<unknown>[] = [];
  readonly built = new Map<StateNode, Element>();

  constructor(readonly page: Document, readonly base: string, readonly resources: Resources) {}

  appendChildren(parent: Element | Document, { childNodes = [] }: StateNode): void {
    for (const child of childNodes) {
      const node = child.type === TEXT ? child.textContent : child.type === ELEMENT && this.#element(child);
      if (node) (child.isShadow && (parent as Element).shadowRoot || parent).append(node);
    }
  }

  #element(node: StateNode): Element | undefined {
    const { tagName = "", attributes = {}, isSVG } = node;
    const isSheet = tagName === "link" && (!!attributes._cssText || /^stylesheet$/i.test(`${attributes.rel}`));
    if (isSheet || tagName === "style") return this.#style(node);
    if (tagName === "meta" && attributes.name === "color-scheme") {
      return Object.assign(this.page.createElement("meta"), { name: "color-scheme", content: attributes.content });
    }
    if (LEFT_OUT_TAGS.test(tagName)) return undefined;
    // The policy lets neither load anything, but either may be only a picture.
    const src = tagName === "object" ? attributes.data : tagName === "embed" && attributes.src;
    if (typeof src === "string" && this.resources.isPicture(src, this.base)) {
      return this.#element({ type: ELEMENT, id: node.id, tagName: "img", attributes: { ...attributes, src } });
    }
    const element = this.#create(tagName, isSVG);
    for (const [name, value] of Object.entries(attributes)) {
      if (value === null || value === false || LEFT_OUT_ATTRIBUTES.test(name)) continue;
      this.#setAttribute(element, name, value === true ? "" : `${value}`);
    }
    if (element.localName === "iframe") sandboxed(element);
    if (tagName === "canvas") this.#paint(element as HTMLElement, attributes);
    else if (tagName === "use" && node.id > 0) this.loading.push(this.#icon(element, node));
    else if (Object.hasOwn(PICTURE_ATTRIBUTES, tagName)) this.#picture(element, attributes);
    if (typeof attributes.srcset === "string") {
      const set = (choices: string) => choices && element.setAttribute("srcset", choices);
      this.loading.push(this.resources.srcset(attributes.srcset, this.base).then(set));
    }
    if (node.isShadowHost) {
      try {
        element.attachShadow({ mode: "open" });
      } catch { /* Not every element can have one. */ }
    }
    if (tagName === "textarea" && typeof attributes.value === "string") element.textContent = attributes.value;
    else if (tagName !== "canvas" && element.localName !== "iframe") this.appendChildren(element, node);
    this.built.set(node, element);
    return element;
  }

  #create(tagName: string, isSVG?: boolean): Element {
    try {
      if (isSVG) return this.page.createElementNS(SVG, svgName(tagName));
      return MATH_TAGS.test(tagName) ? this.page.createElementNS(MATHML, tagName) : this.page.createElement(tagName);
    } catch {
      // The HTML parser takes names that this call refuses.
      return this.page.createElement("span");
    }
  }

  #setAttribute(element: Element, name: string, value: string): void {
    const isLoading = /^(xlink:)?href$/.test(name) && element.namespaceURI === SVG && element.localName !== "a";
    if (isLoading && !value.includes("#")) return;
    if (name === "style" && /url\(/i.test(value)) {
      this.loading.push(this.resources.css(value, this.base).then((css) => element.setAttribute(name, css)));
      return;
    }
    const kept = isLoading ? value.slice(value.indexOf("#")) : value;
    try {
      if (name === "xlink:href") element.setAttributeNS(XLINK, name, kept);
      else element.setAttribute(name, kept);
    } catch { /* As for a tag's name. */ }
  }

  #style({ tagName, attributes = {}, childNodes = [] }: StateNode): Element {
    const style = this.page.createElement("style");
    if (typeof attributes.media === "string") style.media = attributes.media;
    const written = attributes._cssText ?? childNodes.map(({ textContent }) => textContent).join("");
    const css = tagName === "link" && !written
      ? this.resources.sheet(`${attributes.href}`, this.base)
      : this.resources.css(`${written}`.replaceAll("/* rr_split */", ""), this.base);
    this.loading.push(css.then((text) => style.textContent = text));
    return style;
  }

  #picture(element: Element, attributes: NonNullable<StateNode["attributes"]>): void {
    const name = PICTURE_ATTRIBUTES[element.localName]!;
    const url = [attributes.rr_dataURL, attributes[name], attributes["xlink:href"]]
      .find((each) => each && this.resources.has(`${each}`, this.base));
    if (url) {
      this.loading.push(this.resources.url(`${url}`, this.base).then((data) => element.setAttribute(name, data)));
    } else if (attributes.loading === "lazy" && attributes.width && attributes.height) {
      // The page had no need of it yet, and kept its room free.
      element.setAttribute(name, blankPicture(attributes.width, attributes.height));
    }
  }

  /** Puts a copy of an icon from another file beside its `<use>`. */
  async #icon(use: Element, { id, attributes = {} }: StateNode): Promise<void> {
    const url = `${attributes.href ?? attributes["xlink:href"] ?? "#"}`;
    if (url.startsWith("#")) return;
    const file = await this.resources.svgFile(url, this.base, new this.page.defaultView!.DOMParser());
    const name = `tabspec-icon-${id}`;
    const icon = file && iconFrom(file, url.split("#")[1] ?? "", name);
    if (!icon) return;
    use.after(this.#element(icon)!);
    use.setAttribute("href", `#${name}`);
  }

  /** Where no script runs a canvas draws nothing, but CSS can put a picture in its place. */
  #paint(canvas: HTMLElement, { rr_dataURL: drawn, width, height }: NonNullable<StateNode["attributes"]>): void {
    const url = `${drawn}`.startsWith("data:") ? drawn : blankPicture(width ?? 300, height ?? 150);
    canvas.style.content = `url(${JSON.stringify(url)})`;
  }
}

/** rrweb writes names in lower case, and SVG minds. */
const SVG_NAMES = new Map(
  ("clipPath foreignObject linearGradient radialGradient textPath feBlend feColorMatrix feComponentTransfer " +
    "feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight feDropShadow feFlood feFuncA " +
    "feFuncB feFuncG feFuncR feGaussianBlur feMerge feMergeNode feMorphology feOffset fePointLight " +
    "feSpecularLighting feSpotLight feTile feTurbulence").split(" ").map((name) => [name.toLowerCase(), name]),
);

function svgName(name: string): string {
  return SVG_NAMES.get(name) ?? name;
}

/** What a page has besides its markup. */
function restore(element: Element, { attributes = {} }: StateNode): void {
  if (attributes.rr_open_mode === "modal" && element.localName === "dialog" && element.isConnected) {
    element.removeAttribute("open");
    (element as HTMLDialogElement).showModal();
  }
  if (attributes.rr_open_mode === "popover" && element.isConnected) (element as HTMLElement).showPopover?.();
  if (attributes.rr_indeterminate) (element as HTMLInputElement).indeterminate = true;
  const [left, top] = [Number(attributes.rr_scrollLeft ?? 0), Number(attributes.rr_scrollTop ?? 0)];
  if (left || top) element.scrollTo({ left, top, behavior: "instant" });
}

export interface Rebuilt {
  /** The state's own first, then those of its frames. */
  documents: Document[];
  target?: Element;
}

/** @param frame A `sandboxed` one, in a document. */
export async function rebuild(
  frame: HTMLIFrameElement,
  state: StateDocument,
  resources: Resources,
  host: ViewerHost,
): Promise<Rebuilt> {
  const page = frame.contentDocument;
  if (!page) return { documents: [] };
  page.open();
  page.write(host.emptyPage(state.node.compatMode ?? ""));
  page.close();
  // The policy outlasts its element.
  page.documentElement.remove();
  for (const type of ["click", "auxclick", "submit"]) page.addEventListener(type, (event) => event.preventDefault());
  const builder = new Builder(page, state.url, resources);
  builder.appendChildren(page, { ...state.node, childNodes: state.node.childNodes?.filter((n) => n.type === ELEMENT) });
  // An icon may add to the list.
  for (const loading of builder.loading) await loading;

  const result: Rebuilt = { documents: [page] };
  for (const [{ id }, element] of builder.built) {
    if (id === state.target) result.target = element;
    if (!state.frames[id] || !/^i?frame$/.test(element.localName)) continue;
    const inner = await rebuild(element as HTMLIFrameElement, state.frames[id], resources, host);
    result.documents.push(...inner.documents);
    result.target ??= inner.target;
  }
  // Pictures and fonts decide how far a page can scroll. Fonts load only once it is laid out.
  await Promise.allSettled([...page.images].map((image) => image.decode()));
  page.documentElement?.getBoundingClientRect();
  await page.fonts.ready;
  for (const [node, element] of builder.built) restore(element, node);
  for (const animation of page.getAnimations()) {
    if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
  }
  page.defaultView?.scrollTo({ left: state.scroll.x, top: state.scroll.y, behavior: "instant" });
  return result;
}
