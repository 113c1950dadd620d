/** Finds a page's main content. Large, so it is installed only when a script asks. */
import defuddle from "defuddle";
import TurndownService from "turndown";

// Its types describe a `default` property that its browser build does not have.
const Defuddle = defuddle as unknown as typeof defuddle.default;

const BLOCKS = "p, div, li, tr, pre, blockquote, section, article, h1, h2, h3, h4, h5, h6, dt, dd, figure, br";

function squeeze(text: string | null | undefined): string {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** A copy of what is shown, in a document that loads and runs nothing. */
function shownCopy(): Document {
  const copy = document.implementation.createHTMLDocument(document.title);
  const add = (node: Node, parent: Node) => {
    if (node.nodeType === Node.TEXT_NODE) return void parent.appendChild(copy.importNode(node));
    if (!(node instanceof Element) || node.matches("script, style, noscript, template")) return;
    const { display, visibility } = getComputedStyle(node);
    if (display === "none" || visibility === "hidden") return;
    const twin = parent.appendChild(copy.importNode(node));
    if (node instanceof HTMLAnchorElement && node.href) twin.setAttribute("href", node.href);
    if (node instanceof HTMLImageElement && node.src) twin.setAttribute("src", node.src);
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    for (const child of assigned.length ? assigned : (node.shadowRoot ?? node).childNodes) add(child, twin);
  };
  for (const child of document.body?.childNodes ?? []) add(child, copy.body);
  return copy;
}

function mainContent(): HTMLElement {
  const shown = shownCopy();
  const whole = shown.querySelector("main") ?? shown.body;
  const heading = whole.querySelector("h1") ?? shown.querySelector("h1");
  let article: HTMLElement;
  try {
    const { content } = new Defuddle(shownCopy(), { url: location.href }).parse();
    article = new DOMParser().parseFromString(content, "text/html").body;
  } catch {
    return whole;
  }
  if (!squeeze(article.textContent)) return whole;
  // Defuddle treats the main heading as metadata: it drops it or demotes it.
  if (heading) {
    const isTwin = (other: Element) => squeeze(other.textContent) === squeeze(heading.textContent);
    [...article.querySelectorAll("h1, h2")].find(isTwin)?.remove();
    article.prepend(heading);
  }
  return article;
}

function toMarkdown(content: HTMLElement): string {
  const service = new TurndownService({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  service.addRule("table", {
    filter: "table",
    replacement(_, table) {
      const cell = (element: HTMLElement) => squeeze(service.turndown(element)).replaceAll("|", "\\|");
      const rows = [...(table as HTMLTableElement).rows].map((row) => [...row.cells].map(cell));
      rows.splice(1, 0, (rows[0] ?? []).map(() => "---"));
      return `\n\n${rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n\n`;
    },
  });
  return service.turndown(content);
}

function toText(content: HTMLElement): string {
  const walker = content.ownerDocument.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    if (!node.parentElement?.closest("pre")) node.nodeValue = node.nodeValue!.replace(/\s+/g, " ");
  }
  for (const cell of content.querySelectorAll("td + td, th + th, th + td")) cell.before("\t");
  for (const block of content.querySelectorAll(BLOCKS)) {
    block.before("\0");
    block.after("\0");
  }
  return content.textContent!.replace(/ *\0[\0 ]*/g, "\n");
}

/** @returns The content as a JSON string, empty if there is none. */
export default function extract(format: "markdown" | "text"): string {
  const content = mainContent();
  if (!squeeze(content.textContent)) return '""';
  return JSON.stringify((format === "markdown" ? toMarkdown(content) : toText(content)).trim());
}
