/** Questions for the blank page that a spec is about to begin on. */
import type { CDPSession } from "puppeteer-core";

const MEDIA = [
  "print",
  "(hover: hover)",
  "(pointer: fine)",
  "(any-hover: hover)",
  "(any-pointer: fine)",
  "(any-pointer: coarse)",
  "(prefers-color-scheme: dark)",
  "(prefers-reduced-motion: reduce)",
  "(prefers-contrast: more)",
  "(forced-colors: active)",
];

/** All that a page can tell of its tab, by the words for it. */
const TRAITS = {
  "address": "location.href, origin, document.referrer",
  "window name": "name, !!opener",
  "history": "history.length, history.state, history.scrollRestoration",
  "content": "document.documentElement.outerHTML",
  "globals": "Object.getOwnPropertyNames(window).length",
  "focus": "document.hasFocus(), document.visibilityState, navigator.userActivation.hasBeenActive",
  "size": "innerWidth, innerHeight, outerWidth, outerHeight, screen.width, devicePixelRatio, visualViewport.scale",
  "device": "navigator.userAgent, navigator.maxTouchPoints, 'ontouchstart' in window, navigator.onLine",
  "locale": "navigator.languages, Intl.DateTimeFormat().resolvedOptions(), new Date(0).getTimezoneOffset()",
  "media": `${JSON.stringify(MEDIA)}.map((query) => matchMedia(query).matches)`,
};
const READ_TRAITS = `({${
  Object.entries(TRAITS).map(([name, parts]) => `"${name}": JSON.stringify([${parts}])`).join()
}})`;

export type Traits = Record<string, string>;

export async function traitsOf(session: CDPSession): Promise<Traits> {
  return (await session.send("Runtime.evaluate", { expression: READ_TRAITS, returnByValue: true })).result.value;
}

export async function describeNew(session: CDPSession): Promise<{ traits: Traits; firstEntryId: number }> {
  const traits = await traitsOf(session);
  return { traits, firstEntryId: (await session.send("Page.getNavigationHistory")).entries[0]!.id };
}

/**
 * Once a touch screen is switched off, pages are told that there is no pointer at all. A picture that may go beyond the
 * viewport makes the browser send its own preferences anew.
 */
export async function restoreMouse(session: CDPSession): Promise<void> {
  const clip = { x: 0, y: 0, width: 1, height: 1, scale: 1 };
  await session.send("Page.captureScreenshot", { captureBeyondViewport: true, clip });
}

const CONTROL = 2;

/** All contexts of a browser share one clipboard, and only a paste shows it without a permission. */
export async function hasClipboardContent(session: CDPSession): Promise<boolean> {
  const expression = `{
    const seen = [];
    addEventListener("paste", ({ clipboardData }) => seen.push(...clipboardData.types), { once: true });
    seen;
  }`;
  const { result: { objectId } } = await session.send("Runtime.evaluate", { expression });
  // A modifier alone neither activates the page nor makes it show focus rings.
  const key = { key: "Control", code: "ControlLeft", windowsVirtualKeyCode: 17, modifiers: CONTROL };
  await session.send("Input.dispatchKeyEvent", { ...key, type: "rawKeyDown", commands: ["paste"] });
  const functionDeclaration = "function () { return this.length > 0 }";
  return (await session.send("Runtime.callFunctionOn", { objectId, functionDeclaration })).result.value;
}
