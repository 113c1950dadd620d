import type { Methods } from "../app.ts";
import { notSupported } from "../rpc_error.ts";
import { COOKIE_METHODS } from "./cookies.ts";
import { DISPLAY_METHODS } from "./display.ts";
import { DOWNLOAD_METHODS } from "./downloads.ts";
import { ELEMENT_METHODS } from "./elements.ts";
import { FIND_METHODS } from "./find.ts";
import { NAVIGATION_METHODS } from "./navigation.ts";
import { PAGE_STATE_METHODS } from "./page_state.ts";
import { PROFILE_METHODS } from "./profiles.ts";
import { SCRIPTING_METHODS } from "./scripting.ts";
import { SNAPSHOT_METHODS } from "./snapshot.ts";
import { STATE_FILE_METHODS } from "./state_files.ts";
import { SURFACE_METHODS } from "./surfaces.ts";
import { SYSTEM_METHODS } from "./system.ts";

/** cmux lists these among its methods all the same. */
const UNSUPPORTED = [
  "geolocation.set",
  "offline.set",
  "trace.start",
  "trace.stop",
  "network.route",
  "network.unroute",
  "network.requests",
  "screencast.start",
  "screencast.stop",
  "input_mouse",
  "input_keyboard",
  "input_touch",
].map((name) => `browser.${name}`);

export const METHODS: Methods = {
  ...SYSTEM_METHODS,
  ...SURFACE_METHODS,
  ...PROFILE_METHODS,
  ...NAVIGATION_METHODS,
  ...SCRIPTING_METHODS,
  ...DISPLAY_METHODS,
  ...COOKIE_METHODS,
  ...ELEMENT_METHODS,
  ...FIND_METHODS,
  ...SNAPSHOT_METHODS,
  ...PAGE_STATE_METHODS,
  ...STATE_FILE_METHODS,
  ...DOWNLOAD_METHODS,
  ...Object.fromEntries(UNSUPPORTED.map((name) => [name, () => notSupported(name, "WKWebView has no API for this")])),
};
