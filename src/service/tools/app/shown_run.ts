/**
 * Which run a tool's form shows. The sandbox leaves it no storage, and a reload puts a frame back at its first
 * address. So each page keeps the run in its fragment, and tells the page around it.
 */
const RUN_ID = /^[0-9a-f-]{36}$/;

function checked(id: unknown): string | undefined {
  return typeof id === "string" && RUN_ID.test(id) ? id : undefined;
}

export function fragmentFor(id: string | null | undefined): string {
  return checked(id) ? `#run=${id}` : "";
}

export function shownRun(): string | undefined {
  return checked(new URLSearchParams(location.hash.slice(1)).get("run"));
}

export function noteShownRun(id: string | undefined): void {
  history.replaceState(null, "", fragmentFor(id) || "#");
  // The page around has an opaque origin, which cannot be named.
  if (parent !== self) parent.postMessage({ shownRun: id }, "*");
}

/** Hears what the page in `frame` notes, until the frame is gone. */
export function onShownRun(frame: HTMLIFrameElement, hear: (id: string | undefined) => void): void {
  addEventListener("message", function listener({ source, data }) {
    if (!frame.isConnected) removeEventListener("message", listener);
    else if (source === frame.contentWindow) hear(checked(Object(data).shownRun));
  });
}
