/** A script's questions about what has happened in its tab. */
import type { Calls } from "../core/call.ts";
import type { OnTab } from "../core/scope.ts";

export const HISTORY_CALLS: Calls<OnTab> = {};
