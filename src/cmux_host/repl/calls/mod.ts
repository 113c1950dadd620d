/** The native layer under the REPL's API. */
import { NativeError, notImitated } from "../native_error.ts";
import type { SessionTabs } from "../tabs.ts";
import type { NativeCalls } from "./call.ts";
import { CAPTURE_CALLS } from "./capture.ts";
import { COOKIE_CALLS } from "./cookies.ts";
import { FRAME_CALLS } from "./frames.ts";
import { INPUT_CALLS } from "./input.ts";
import { NAVIGATION_CALLS } from "./navigation.ts";
import { PROMPT_CALLS } from "./prompts.ts";
import { TAB_CALLS } from "./tabs.ts";

const NOT_IMITATED = ["clipboard.read", "clipboard.write", "session.name", "history.search", "auth.request"];

const CALLS: NativeCalls = {
  ...TAB_CALLS,
  ...NAVIGATION_CALLS,
  ...FRAME_CALLS,
  ...INPUT_CALLS,
  ...PROMPT_CALLS,
  ...CAPTURE_CALLS,
  ...COOKIE_CALLS,
  ...Object.fromEntries(NOT_IMITATED.map((name) => [name, () => notImitated(name)])),
};

export async function callNative(tabs: SessionTabs, name: string, params: unknown): Promise<unknown> {
  if (!Object.hasOwn(CALLS, name)) throw new NativeError("unsupported", `Unknown driver method ${name}`);
  return await CALLS[name]!(tabs, params) ?? null;
}
