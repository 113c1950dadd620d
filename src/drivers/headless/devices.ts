/** The phones, tablets and desktops that a test can name. */
import { KnownDevices } from "puppeteer-core";

const DESKTOP = { viewport: { width: 1280, height: 720 }, deviceScaleFactor: 1, isMobile: false, hasTouch: false };

export function knownDevices(): Record<string, object> {
  const handheld = Object.entries(KnownDevices).map(([name, { userAgent, viewport }]) => {
    const { width, height, deviceScaleFactor, isMobile, hasTouch } = viewport;
    return [name, { userAgent, viewport: { width, height }, deviceScaleFactor, isMobile, hasTouch }];
  });
  // A desktop keeps the browser's own user agent, so that it never claims an engine that it is not.
  const desktops = ["Chrome", "Edge"].flatMap((name) => [
    [`Desktop ${name}`, DESKTOP],
    [`Desktop ${name} HiDPI`, { ...DESKTOP, deviceScaleFactor: 2 }],
  ]);
  return Object.fromEntries([...handheld, ...desktops]);
}
