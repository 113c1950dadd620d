export type { CmuxClient, RequestOptions } from "./client.ts";
export { connectCmux, type ConnectOptions } from "./connect.ts";
export { CmuxError, LostReplyError, NoCmuxError } from "./errors.ts";
export { Meter } from "./meter.ts";
export { encodedLength, parseJson } from "./wire.ts";
