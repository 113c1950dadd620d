export type { CmuxClient } from "./client.ts";
export { connectCmux, type ConnectOptions } from "./connect.ts";
export { CmuxError, LostReplyError, NoCmuxError } from "./errors.ts";
export { encodedLength } from "./wire.ts";
