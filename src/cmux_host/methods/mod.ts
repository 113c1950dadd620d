import type { App, Methods } from "../app.ts";
import type { Dispatch } from "../conversation.ts";
import type { Dialect } from "../dialect.ts";
import { REPL_METHODS } from "../repl/mod.ts";
import { notSupported, RpcError } from "../rpc_error.ts";
import { COOKIE_METHODS } from "./cookies.ts";
import { DISPLAY_METHODS } from "./display.ts";
import { DOWNLOAD_METHODS } from "./downloads.ts";
import { ELEMENT_METHODS } from "./elements.ts";
import { FIND_METHODS } from "./find.ts";
import { KEY_METHODS } from "./keys.ts";
import { NAVIGATION_METHODS } from "./navigation.ts";
import { PAGE_STATE_METHODS } from "./page_state.ts";
import { PANE_METHODS } from "./panes.ts";
import { PROFILE_METHODS } from "./profiles.ts";
import { SCRIPTING_METHODS } from "./scripting.ts";
import { SNAPSHOT_METHODS } from "./snapshot.ts";
import { STATE_FILE_METHODS } from "./state_files.ts";
import { SYSTEM_METHODS } from "./system.ts";
import { TAB_METHODS } from "./tabs.ts";
import { UPLOAD_METHODS } from "./uploads.ts";
import { WORKSPACE_METHODS } from "./workspaces.ts";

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

const IN_EVERY_RELEASE: Methods = {
  ...SYSTEM_METHODS,
  ...WORKSPACE_METHODS,
  ...PANE_METHODS,
  ...TAB_METHODS,
  ...PROFILE_METHODS,
  ...NAVIGATION_METHODS,
  ...SCRIPTING_METHODS,
  ...DISPLAY_METHODS,
  ...COOKIE_METHODS,
  ...ELEMENT_METHODS,
  ...KEY_METHODS,
  ...FIND_METHODS,
  ...SNAPSHOT_METHODS,
  ...PAGE_STATE_METHODS,
  ...STATE_FILE_METHODS,
  ...DOWNLOAD_METHODS,
  ...Object.fromEntries(UNSUPPORTED.map((name) => [name, () => notSupported(name, "WKWebView has no API for this")])),
};

const CAMEL_CASE_TARGET = /^(window|workspace|pane|surface|tab)Id$/;

export function methodsOf(dialect: Dialect): Methods {
  return { ...IN_EVERY_RELEASE, ...dialect.setsInputFiles && UPLOAD_METHODS, ...dialect.hasRepl && REPL_METHODS };
}

export function dispatcherOf(app: App, methods: Methods): Dispatch {
  return (method, params) => {
    if (!Object.hasOwn(methods, method)) throw new RpcError("method_not_found", "Unknown method");
    const param = app.dialect.refusesCamelCase && Object.keys(params.fields).find((key) => CAMEL_CASE_TARGET.test(key));
    if (param) throw new RpcError("invalid_params", `Write ${param.replace("Id", "_id")} for ${param}`, { param });
    return methods[method]!(app, params);
  };
}
