/** Starts each of our messages on a script's standard output, which the script can also write to. */
export const MESSAGE_MARK = "\x1e";
