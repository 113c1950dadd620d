import type { CDPSession, Protocol } from "puppeteer-core";
import type { Emitter } from "../../base/emitter.ts";
import type { DriverEvents } from "../../tab/driver.ts";
import { toPageValue } from "./page_values.ts";

function describePreview({ subtype, properties, overflow }: Protocol.Runtime.ObjectPreview): string {
  const parts = properties.map(({ name, type, value }) => {
    const text = type === "string" ? JSON.stringify(value) : value;
    return subtype === "array" ? text : `${JSON.stringify(name)}:${text}`;
  });
  const list = [...parts, ...overflow ? ["…"] : []].join(",");
  return subtype === "array" ? `[${list}]` : `{${list}}`;
}

function describe({ type, subtype, value, description, preview }: Protocol.Runtime.RemoteObject): string {
  if (preview && (!subtype || subtype === "array")) return describePreview(preview);
  return description ?? (type === "undefined" ? type : String(value));
}

/** Reports what a page or worker logs and throws. @param frameOf Gives the frame or worker of a context. */
export function watchConsole(
  session: CDPSession,
  events: Emitter<DriverEvents>,
  frameOf: (contextId: number) => string,
): void {
  session.on("Runtime.consoleAPICalled", ({ type, args, executionContextId, stackTrace, timestamp: at }) => {
    const frameId = frameOf(executionContextId);
    const { url = "", lineNumber = 0, columnNumber = 0 } = stackTrace?.callFrames[0] ?? {};
    const values = args.map((arg) => toPageValue(session, frameId, arg, executionContextId));
    events.emit("console", {
      level: type === "warning" ? "warn" : type,
      text: args.map(describe).join(" "),
      source: { frameId, args: values, url, lineNumber, columnNumber, at },
    });
  });
  session.on(
    "Runtime.exceptionThrown",
    ({ exceptionDetails: { exception, text, url = "", lineNumber, columnNumber } }) => {
      const whole = exception ? describe(exception) : text;
      const [message] = whole.split(/\n\s+at /);
      const isError = exception?.subtype === "error";
      const source = {
        name: isError ? exception.preview?.properties.find(({ name }) => name === "name")?.value : undefined,
        summary: isError ? undefined : exception?.description,
        ...{ url, line: lineNumber, column: columnNumber },
      };
      events.emit("pageError", { message: message!, stack: message === whole ? undefined : whole, source });
    },
  );
}
