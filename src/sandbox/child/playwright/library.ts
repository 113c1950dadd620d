/** What Playwright exports beside `test` and `expect`, which is also the `playwright` fixture. */
import type { Host } from "../host.ts";
import { captureSite, failAt } from "../stack.ts";
import { closedObject } from "../unknown_member.ts";

type Engine = string | (() => unknown) | { path?: string; content?: string };

const BUILT_IN_ENGINES = /^(css|xpath|text|role|id|nth|visible|aria-ref|data-test(-?id)?|_react|_vue|own-.*)$/;

/** An error is one by its name, since it is made where the call was. */
class TimeoutError extends Error {
  override name = "TimeoutError";

  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "TimeoutError";
  }
}

export function lacking(name: string): unknown {
  const refuse = () => {
    const message = `Cannot use ${name}: tabspec does not have it\nNext: See docs/reference/playwright.md`;
    throw failAt(captureSite(), "UnsupportedError", message);
  };
  return new Proxy(refuse, { get: (_, key) => key === "then" ? undefined : refuse() });
}

export interface LibraryParts {
  devices?: object;
  read(path: string): Promise<unknown>;
  newRequest(options?: object): Promise<unknown>;
  launch(name: string, options?: Record<string, unknown>): object;
}

/** tabspec has started the browser, so to launch one is to get a share of that. */
function browserType(name: string, launch: LibraryParts["launch"]): object {
  const instead = { launchPersistentContext: "browser.newContext({ storageState })", connectOverCDP: "--connect" };
  const members = {
    name: () => name,
    launch: (options?: Record<string, unknown>) => Promise.try(launch, name, options),
  };
  return closedObject(name, members, instead);
}

function selectors(host: Host, read: (path: string) => Promise<unknown>): object {
  return closedObject("selectors", {
    setTestIdAttribute: (testIdAttribute: string) =>
      void (host.selectors = { engines: {}, ...host.selectors, testIdAttribute }),
    async register(name: string, engine: Engine) {
      const refuse = (reason: string) => new Error(`Cannot register the selector engine "${name}": ${reason}`);
      if (!/^[\w-]+$/.test(name)) throw refuse("its name may only have letters, digits, _ and -");
      if (BUILT_IN_ENGINES.test(name)) throw refuse("it is a predefined selector engine");
      if (host.selectors?.engines[name]) throw refuse("it has been already registered");
      const source = typeof engine === "object" ? engine.content ?? await read(engine.path!) : engine;
      const engines = {
        ...host.selectors?.engines,
        [name]: typeof source === "function" ? `(${source})()` : `${source}`,
      };
      host.selectors = { ...host.selectors, engines };
    },
  });
}

export function makeLibrary(
  host: Host,
  given: LibraryParts,
): Record<string, unknown> {
  return {
    ...Object.fromEntries(["chromium", "firefox", "webkit"].map((name) => [name, browserType(name, given.launch)])),
    devices: given.devices ? closedObject("devices", given.devices) : lacking("devices under another name"),
    errors: closedObject("errors", { TimeoutError }),
    selectors: selectors(host, given.read),
    request: closedObject("request", { newContext: given.newRequest }),
  };
}
