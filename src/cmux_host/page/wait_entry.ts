export type Condition =
  | { kind: "selector" | "url_contains" | "text_contains" | "load_state"; text: string }
  | { kind: "function"; test(): unknown };

function test(document: Document, condition: Condition): unknown {
  switch (condition.kind) {
    case "selector":
      return document.querySelector(condition.text);
    case "url_contains":
      return location.href.includes(condition.text);
    case "text_contains":
      return document.body.innerText.includes(condition.text);
    case "load_state":
      return document.readyState === condition.text ||
        (condition.text === "interactive" && document.readyState === "complete");
    case "function":
      return condition.test();
  }
}

/** Tests now, and then only at mutations and a few events: there is no polling, and no last look at the deadline. */
export default function wait(document: Document, condition: Condition, timeoutMs: number): boolean | Promise<boolean> {
  const holds = () => {
    try {
      return !!test(document, condition);
    } catch {
      return false;
    }
  };
  return holds() || new Promise((resolve) => {
    const listening = new AbortController();
    const check = () => holds() && finish(true);
    const observer = new MutationObserver(check);
    const timer = setTimeout(() => finish(false), timeoutMs);
    function finish(outcome: boolean): void {
      observer.disconnect();
      listening.abort();
      clearTimeout(timer);
      resolve(outcome);
    }
    observer.observe(document, { childList: true, subtree: true, attributes: true, characterData: true });
    const listen = (target: EventTarget, type: string) =>
      target.addEventListener(type, check, { capture: true, signal: listening.signal });
    listen(document, "readystatechange");
    listen(self, "load");
    listen(self, "pageshow");
    listen(self, "hashchange");
    listen(self, "popstate");
  });
}
