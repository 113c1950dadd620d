import { pathToFileURL } from "node:url";
import { TabspecError } from "../../base/errors.ts";
import { checkFileUrl } from "./files.ts";
import type { OnTabOrContext } from "./scope.ts";

const WEB_SCHEMES = ["http:", "https:", "data:", "blob:"];

/** Where a script's URL leads. @throws {TabspecError} If it is malformed, or out of a script's bounds. */
export function resolveUrl(
  { context: { baseUrl, firstTab }, workspace, recorder, tab = firstTab }: OnTabOrContext,
  text: string,
): URL {
  const bareHost = /^(localhost|127\.0\.0\.1|\[::1\]|[\w-]+(\.[\w-]+)+):\d+(\/|$)/.test(text) && `http://${text}`;
  const current = /^(https?|file):/.test(tab.mainFrame.url) ? tab.mainFrame.url : undefined;
  const url = URL.parse(bareHost || text, baseUrl ?? current);
  if (!url && !/^[a-z]+:/i.test(text)) {
    const asFile = pathToFileURL(workspace.absolute(text.replace(/^\/+/, ""))).href;
    throw new TabspecError("it is relative, and there is no base URL", {
      next: `Pass --site <dir> or --base-url <url>, or write a whole URL such as https://… or ${asFile}`,
    });
  }
  if (!url) throw new TabspecError("it is not a valid URL");
  if (url.protocol === "file:") checkFileUrl(workspace, url, recorder);
  else if (!WEB_SCHEMES.includes(url.protocol) && !/^about:blank(#|$)/.test(url.href)) {
    throw new TabspecError(`scripts may not open ${url.protocol} URLs`, {
      next: "Use http, https, data, or a file in the workspace",
    });
  }
  return url;
}
