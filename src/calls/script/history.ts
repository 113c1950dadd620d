/** A script's questions about what has happened in its tab. */
import type { Calls } from "../core/call.ts";
import type { OnTab } from "../core/scope.ts";
import { CONSOLE_HISTORY } from "./history/console.ts";
import { REQUEST_HISTORY } from "./history/requests.ts";

export const HISTORY_CALLS: Calls<OnTab> = { ...CONSOLE_HISTORY, ...REQUEST_HISTORY };
