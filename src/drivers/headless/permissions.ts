import type { Protocol } from "puppeteer-core";
import { TabspecError } from "../../base/errors.ts";

/** From the names that pages know to the protocol's. */
const PERMISSIONS: Record<string, string[]> = {
  "accelerometer": ["sensors"],
  "ambient-light-sensor": ["sensors"],
  "background-sync": ["backgroundSync"],
  "camera": ["videoCapture"],
  "clipboard-read": ["clipboardReadWrite"],
  "clipboard-write": ["clipboardSanitizedWrite"],
  "geolocation": ["geolocation"],
  "gyroscope": ["sensors"],
  "local-fonts": ["localFonts"],
  "local-network-access": ["localNetworkAccess"],
  "magnetometer": ["sensors"],
  "microphone": ["audioCapture"],
  "midi": ["midi"],
  "midi-sysex": ["midiSysex"],
  "notifications": ["notifications"],
  "payment-handler": ["paymentHandler"],
  "screen-wake-lock": ["wakeLockScreen"],
  "storage-access": ["storageAccess"],
};

export function toPermissionTypes(names: Iterable<string>): Protocol.Browser.PermissionType[] {
  return [...names].flatMap((name) => {
    if (Object.hasOwn(PERMISSIONS, name)) return PERMISSIONS[name] as Protocol.Browser.PermissionType[];
    throw new TabspecError(`Unknown permission: ${name}`, { next: `Use ${Object.keys(PERMISSIONS).join(", ")}` });
  });
}
