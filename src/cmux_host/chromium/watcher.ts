/** The events that a view sends only while it is watched. */
import type { CDPSession, Protocol } from "puppeteer-core";
import type { Exchange, WatchedEvent } from "../engine.ts";

type Stage = Extract<WatchedEvent, { type: "network" }>["stage"];

function lowerCased(headers: Protocol.Network.Headers): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

function textOf({ value, unserializableValue, description, preview, type, subtype }: Protocol.Runtime.RemoteObject) {
  if (!preview || (subtype && subtype !== "array")) {
    return description?.split("\n    at ")[0] ?? unserializableValue ?? (type === "undefined" ? type : String(value));
  }
  const parts = preview.properties.map(({ name, type, value }) => {
    return (subtype ? "" : `${JSON.stringify(name)}:`) + (type === "string" ? JSON.stringify(value) : value);
  });
  return subtype ? `[${parts}]` : `{${parts}}`;
}

export class Watcher {
  isOn = false;
  /** Of the top frame's last response. */
  status: number | undefined;
  /** What the page last asked a new window to show. */
  popupUrl = "about:blank";
  readonly #exchanges = new Map<string, Exchange>();
  /** The node of each open chooser's input. */
  readonly #choosers = new Map<string, number | undefined>();

  constructor(readonly session: CDPSession, topFrameId: string, readonly onEvent: (event: WatchedEvent) => void) {
    const report = (event: WatchedEvent) => this.isOn && onEvent(event);
    session.on("Page.frameNavigated", ({ frame: { id, url, urlFragment = "" } }) => {
      if (id !== topFrameId) {
        report({ type: "frameNavigated", frameId: id, url: url + urlFragment, sameDocument: false });
      }
    });
    session.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      if (frameId !== topFrameId) report({ type: "frameNavigated", frameId, url, sameDocument: true });
    });
    session.on("Page.windowOpen", ({ url }) => this.popupUrl = url);
    session.on("Page.fileChooserOpened", ({ mode, backendNodeId }) => {
      const id = crypto.randomUUID();
      this.#choosers.set(id, backendNodeId);
      report({ type: "fileChooser", id, multiple: mode === "selectMultiple" });
    });
    session.on("Runtime.consoleAPICalled", ({ type, args }) => {
      const level = type === "warning" ? "warn" : type;
      if (/^(log|info|warn|error|debug)$/.test(level)) {
        report({ type: "console", level, text: args.map(textOf).join(" ") });
      }
    });
    session.on("Runtime.exceptionThrown", ({ exceptionDetails: { exception, text } }) => {
      const isError = exception?.subtype === "error";
      const message = exception ? textOf(exception).replace(isError ? /^\w+: / : "", "") : text;
      report({ type: "pageError", message, stack: isError && exception.description || "" });
    });
    this.#watchNetwork(topFrameId);
  }

  #watchNetwork(topFrameId: string): void {
    const tell = (id: string, stage: Stage, more: Partial<Exchange> = {}) => {
      const exchange = this.#exchanges.get(id);
      if (!exchange) return;
      if (stage === "requestfinished" || stage === "requestfailed") this.#exchanges.delete(id);
      this.onEvent({ type: "network", stage, exchange: { ...Object.assign(exchange, more) } });
    };
    const answer = (id: string, { status, headers }: Protocol.Network.Response) => {
      tell(id, "response", { status, headers: lowerCased(headers) });
    };
    this.session.on("Network.requestWillBeSent", ({ requestId, request, type = "Other", redirectResponse }) => {
      if (redirectResponse) answer(requestId, redirectResponse);
      tell(requestId, "requestfinished");
      const { url, method } = request;
      if (!/^https?:/.test(url)) return;
      const [resourceType, headers] = [type.toLowerCase(), lowerCased(request.headers)];
      this.#exchanges.set(requestId, { requestId: crypto.randomUUID(), url, method, resourceType, headers });
      tell(requestId, "request");
    });
    this.session.on("Network.responseReceived", ({ requestId, response, type, frameId }) => {
      if (type === "Document" && frameId === topFrameId) this.status = response.status;
      answer(requestId, response);
    });
    this.session.on("Network.loadingFinished", ({ requestId }) => tell(requestId, "requestfinished"));
    this.session.on("Network.loadingFailed", ({ requestId, errorText }) => {
      tell(requestId, "requestfailed", { failure: errorText });
    });
  }

  turn(isOn: boolean): Promise<unknown> {
    this.isOn = isOn;
    this.status = undefined;
    this.#exchanges.clear();
    return Promise.all([
      isOn ? this.session.send("Network.enable", { maxTotalBufferSize: 0 }) : this.session.send("Network.disable"),
      this.session.send("Page.setInterceptFileChooserDialog", { enabled: true, cancel: !isOn }),
    ]);
  }

  async answerChooser(id: string, files: string[]): Promise<void> {
    const backendNodeId = this.#choosers.get(id);
    this.#choosers.delete(id);
    if (backendNodeId && files.length) await this.session.send("DOM.setFileInputFiles", { backendNodeId, files });
  }
}
