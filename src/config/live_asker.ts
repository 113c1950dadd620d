/** A run's way to ask live servers again. */
import { TabspecError } from "../base/errors.ts";
import { Asker } from "../evidence/live/asker.ts";
import { hostAndPort, isAllowed } from "../network/allowed_hosts.ts";
import { send, toReply } from "../network/forward.ts";
import { redactorFor } from "./redaction.ts";
import type { Settings } from "./settings.ts";
import { urlOf } from "./web_server.ts";

/** Where the settings say that the application is. */
export function applicationUrls({ baseUrl, webServer = [] }: Pick<Settings, "baseUrl" | "webServer">): string[] {
  return [...baseUrl ? [baseUrl] : [], ...webServer.map(urlOf)];
}

/** @param mayGetSecrets Whether a request to this URL is sent with the secrets that its record leaves out. */
export function askerFor(
  settings: Pick<Settings, "allowHosts" | "baseUrl" | "actionTimeout" | "secrets" | "redact">,
  signal: AbortSignal,
  mayGetSecrets?: (url: string) => boolean,
): Asker {
  const { allowHosts, baseUrl, actionTimeout } = settings;
  const base = baseUrl ? [hostAndPort(baseUrl)].map(({ hostname, port }) => `${hostname}:${port}`) : [];
  return new Asker({
    redactor: redactorFor(settings),
    mayGetSecrets,
    async send(request) {
      if (allowHosts && !isAllowed([...allowHosts, ...base], request.url)) {
        throw new TabspecError("its host is not among allowHosts");
      }
      return await toReply(await send(request, AbortSignal.any([signal, AbortSignal.timeout(actionTimeout)])));
    },
  });
}
