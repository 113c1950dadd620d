/** The REPL's helper in a frame's agent world: element handles, and what locators ask of the page. */
import { listenForGood } from "./lasting_listener.ts";

/** A CSS selector to look for inside, an index to pick, or an element to start from. */
export type Step = string | number | { handle: string };
export type Agent = ReturnType<typeof createAgent>;
interface FileData {
  name: string;
  mimeType?: string;
  base64: string;
}

function fail(code: string, message: string): never {
  throw Object.assign(new Error(message), { code });
}

/** Open shadow roots are searched too. */
function search(root: ParentNode, css: string): Element[] {
  const hosts = [root, ...root.querySelectorAll("*")].flatMap((node) =>
    node instanceof Element && node.shadowRoot || []
  );
  return [...root.querySelectorAll(css), ...hosts.flatMap((shadow) => search(shadow, css))];
}

function indexAmong(parent: Window, child: Window | null): number {
  return Array.from({ length: parent.length }, (_, index) => parent[index]).findIndex((frame) => frame === child);
}

function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && getComputedStyle(element).visibility === "visible";
}

export default function createAgent() {
  const elements = new Map<string, WeakRef<Element>>();
  const handles = new WeakMap<Element, string>();
  const prefix = Math.random().toString(36).slice(2, 8);
  let fileClick: { element: string; time: number } | null = null;

  function handleFor(element: Element): string {
    const handle = handles.get(element) ?? `${prefix}-${elements.size}`;
    handles.set(element, handle);
    elements.set(handle, new WeakRef(element));
    return handle;
  }
  const element = (handle: string) => elements.get(handle)?.deref() ?? fail("stale", "The element's handle is void");

  listenForGood(["click"], (event) => {
    const [target] = event.composedPath();
    if (target instanceof HTMLInputElement && target.type === "file") {
      fileClick = { element: handleFor(target), time: Date.now() };
    }
  });

  return {
    element,
    handleFor,
    isVisible,
    announce(handles: string[], type: string): void {
      for (const handle of handles) element(handle).dispatchEvent(new Event(type, { composed: true }));
    },
    takeFileClick() {
      const click = fileClick;
      fileClick = null;
      return click;
    },
    query(steps: Step[]): string[] {
      let found: ParentNode[] = [document];
      for (const step of steps) {
        if (typeof step === "string") found = [...new Set(found.flatMap((root) => search(root, step)))];
        else found = typeof step === "number" ? found.slice(step).slice(0, 1) : [element(step.handle)];
      }
      return found.filter((node) => node instanceof Element).map(handleFor);
    },
    /** Scrolls to it, and gives its middle, or what stands in the way. */
    async aim(target: Element): Promise<{ x: number; y: number } | string> {
      if (!isVisible(target)) return "element is not visible";
      if (target.matches(":disabled")) return "element is not enabled";
      target.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      const before = JSON.stringify(target.getBoundingClientRect());
      await new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 100)));
      const box = target.getBoundingClientRect();
      if (JSON.stringify(box) !== before) return "element is not stable";
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      const hit = (target.getRootNode() as Document | ShadowRoot).elementFromPoint(x, y);
      return target.contains(hit) ? { x, y } : `<${hit?.localName}> intercepts pointer events`;
    },
    setFiles(input: Element, files: FileData[]): void {
      if (!(input instanceof HTMLInputElement && input.type === "file")) {
        fail("invalid", "The element is no file input");
      }
      const transfer = new DataTransfer();
      for (const { name, mimeType, base64 } of files) {
        const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
        transfer.items.add(new File([bytes], name, { type: mimeType }));
      }
      input.files = transfer.files;
      for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
    },
    indexInParent: () => indexAmong(parent, self),
    indexOfContent: (owner: HTMLIFrameElement) => indexAmong(self, owner.contentWindow),
    /** The content box of that frame's element. */
    boxOfFrame(index: number) {
      const owners = document.querySelectorAll<HTMLIFrameElement>("iframe, frame");
      const owner = [...owners].find(({ contentWindow }) => contentWindow === self[index]);
      if (!owner) return null;
      const { x, y } = owner.getBoundingClientRect();
      const style = getComputedStyle(owner);
      const padding = (side: string) => parseFloat(style.getPropertyValue(`padding-${side}`)) || 0;
      return {
        x: x + owner.clientLeft + padding("left"),
        y: y + owner.clientTop + padding("top"),
        width: owner.clientWidth - padding("left") - padding("right"),
        height: owner.clientHeight - padding("top") - padding("bottom"),
      };
    },
  };
}
