import { EnvironmentError, type Explanation, TabspecError } from "../../../base/errors.ts";

/** An `ok: false` reply. The message is cmux's own, and may be localised. */
export class CmuxError extends TabspecError {
  override name = "CmuxError";

  constructor(readonly code: string, message: string, readonly data: unknown = undefined) {
    super(message);
  }
}

/** The request was sent but no usable reply came, so it may or may not have happened. */
export class LostReplyError extends TabspecError {
  override name = "LostReplyError";
}

/** Nothing listens, as opposed to a cmux that turns us away. */
export class NoCmuxError extends EnvironmentError {
  override name = "NoCmuxError";
}

/** The connection ended before the whole request was written, so cmux cannot have acted on it. */
export class NotSentError extends EnvironmentError {
  override name = "NotSentError";
}

const MODE_SETTING = "the socket control mode in cmux's Settings > Automation (automation.socketControlMode)";

export const ADVICE = {
  start: `Start cmux, and check that ${MODE_SETTING} is not "off". If its socket is elsewhere, set CMUX_SOCKET_PATH`,
  restart: `Check that this is cmux's socket, and check ${MODE_SETTING}. If cmux hangs, restart it`,
  connections: "cmux serves 32 connections at a time, so other programs that use its socket may have to end first",
  allow: `Run tabspec in a cmux terminal, or set ${MODE_SETTING} to "automation"`,
  password: `Set CMUX_SOCKET_PASSWORD to cmux's socket password, or set ${MODE_SETTING} to "automation"`,
  choosePassword: `Give cmux a socket password, or set ${MODE_SETTING} to "automation"`,
  relayPassword: `A login cannot pass the relay: on the machine that runs cmux, set ${MODE_SETTING} to "automation"`,
  relayLogin: "Open a new shell with `cmux ssh`, or set CMUX_RELAY_ID and CMUX_RELAY_TOKEN",
  relayDenied: "Run tabspec on the machine that runs cmux, or use --driver headless",
  browser: "Switch the browser on in cmux's Settings > Browser, or run `cmux enable-browser`",
};

export function browserDisabled(explanation: Explanation = {}): EnvironmentError {
  const message = "Cannot open a browser in cmux: it is switched off (browser_disabled)";
  return new EnvironmentError(message, { ...explanation, next: ADVICE.browser });
}

/** Turns the failures that only the user can mend into advice, and leaves the others as they are. */
export function withAdvice(error: CmuxError, method: string, isRelay: boolean): TabspecError {
  switch (error.code) {
    case "auth_required":
      return new EnvironmentError("Cannot use cmux: it asks for a password", {
        next: isRelay ? ADVICE.relayPassword : ADVICE.password,
        cause: error,
      });
    case "remote_relay_denied":
      return new EnvironmentError(`Cannot call ${method}: cmux's relay does not forward it (remote_relay_denied)`, {
        next: ADVICE.relayDenied,
        cause: error,
      });
    case "overloaded":
      return new EnvironmentError(`Cannot call ${method}: cmux stays too busy (overloaded)`, {
        next: ADVICE.connections,
        cause: error,
      });
    case "browser_disabled":
      return browserDisabled({ cause: error });
    default:
      return error;
  }
}
