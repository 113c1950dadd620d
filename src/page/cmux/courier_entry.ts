/** Runs the driver's jobs in our world, and brings the hook's log back with each. It goes with every request. */
import { linger } from "./linger.ts";
import { EVENTS, INLINE_RESULT_CHARS, type JobResult, type Question, type Visit } from "./wire.ts";

const NO_LINES = '"streams":[]}';

const pieces = new Map<string, string[]>();

function converse(question: Question): Event | undefined {
  let answer: Event | undefined;
  const hear = (event: Event) => answer = event;
  addEventListener(EVENTS.answer, hear);
  dispatchEvent(new CustomEvent(EVENTS.ask, { detail: JSON.stringify(question) }));
  removeEventListener(EVENTS.answer, hear);
  return answer;
}

function ask(question: Question): string | undefined {
  return (converse(question) as CustomEvent<string> | undefined)?.detail;
}

/** Waits for `work` or an event, but not past `ms` or the document's end: cmux loses a reply that is pending then. */
async function atMost<T>(ms: number, work: Promise<T> | string, hasNews?: () => boolean): Promise<T | undefined> {
  const stop = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let observer: MutationObserver | undefined;
  const result = await new Promise<T | undefined>((resolve) => {
    const giveUp = () => resolve(undefined);
    const listen = () => {
      addEventListener("pagehide", giveUp, { signal: stop.signal });
      if (typeof work === "string") addEventListener(work, giveUp, { signal: stop.signal });
    };
    timer = setTimeout(giveUp, ms);
    listen();
    if (typeof work !== "string") work.then(resolve);
    // `document.open()` drops all listeners.
    observer = new MutationObserver(() => hasNews?.() ? giveUp() : listen());
    observer.observe(document, { childList: true });
  });
  clearTimeout(timer);
  observer!.disconnect();
  stop.abort();
  return result;
}

const courier = {
  /** @returns A `Reply` as JSON. */
  async visit(
    { cursors, holder, waitMs, ticket, onlyIn, isStandby }: Visit,
    job?: () => string | Promise<string>,
  ): Promise<string> {
    const mail = () => ask({ ask: "mail", cursors, holder }) ?? "null";
    if (!job) {
      const waiting = mail();
      if (!waitMs || (!isStandby && !waiting.endsWith(NO_LINES))) return `{"mail":${waiting}}`;
      if (isStandby) await atMost(waitMs, "beforeunload");
      else await atMost(waitMs, EVENTS.wake, () => !["null", NO_LINES].some((end) => mail().endsWith(end)));
      return `{"mail":${mail()}}`;
    }
    if (onlyIn && !mail().startsWith(`{"doc":"${onlyIn}"`)) return `{"mail":${mail()},"wasSkipped":true}`;

    dispatchEvent(new CustomEvent(EVENTS.job));
    const work: Promise<JobResult> = (async () => await job())().then(
      (value) => ({ value }),
      (error) => ({ error: `${error}` }),
    );
    const result = await atMost(waitMs, work);
    const json = result && JSON.stringify(result);
    if (json && json.length <= INLINE_RESULT_CHARS) return `{"mail":${mail()},"result":${json}}`;
    ask({ ask: "post", line: { type: "started", ticket } });
    work.then((result) => ask({ ask: "post", line: { type: "result", ticket, result } }));
    return `{"mail":${mail()}}`;
  },

  async lingerAfter(work: string | Promise<string>): Promise<string> {
    const result = await work;
    await linger();
    return result;
  },

  /** Our world in another frame. */
  windowOf(frame: string): typeof self {
    const view = (converse({ ask: "window", frame }) as FocusEvent | undefined)?.relatedTarget as typeof self | null;
    if (!view || view.closed) throw new Error("frame is gone");
    return view;
  },

  frameIn(owner: HTMLIFrameElement): string {
    if (!owner.contentWindow) return "";
    if (!owner.contentDocument) throw new Error("cross-origin frames");
    dispatchEvent(new FocusEvent(EVENTS.ask, { relatedTarget: owner.contentWindow }));
    return ask({ ask: "frame" }) ?? "";
  },

  /** Source that is too long for one request comes in pieces. */
  keep(ticket: string, index: number, piece: string): string {
    if (!pieces.has(ticket)) pieces.set(ticket, []);
    pieces.get(ticket)![index] = piece;
    return "";
  },

  join(ticket: string, count: number): string {
    const kept = pieces.get(ticket) ?? [];
    pieces.delete(ticket);
    if (Object.keys(kept).length !== count) throw new Error("pieces are gone");
    return kept.join("");
  },

  /** Hands source to the hook, for the page's world. */
  delegate(ticket: string, source: string, frame: string): string {
    ask({ ask: "run", ticket, source, frame });
    return "";
  },
};

export default courier;
