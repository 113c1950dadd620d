/** A run's way to ask live servers again. */
import { TabspecError } from "../base/errors.ts";
import { Asker } from "../evidence/live/asker.ts";
import { hostAndPort, isAllowed } from "../network/allowed_hosts.ts";
import { send, toReply } from "../network/forward.ts";
import { redactorFor } from "./redaction.ts";
import type { Settings } from "./settings.ts";

/** Requests get the values of `secrets`, so leave those out for records that someone else may have written. */
export function askerFor(
  settings: Pick<Settings, "allowHosts" | "baseUrl" | "actionTimeout" | "secrets" | "redact">,
  signal: AbortSignal,
): Asker {
  const { allowHosts, baseUrl, actionTimeout } = settings;
  const base = baseUrl ? [hostAndPort(baseUrl)].map(({ hostname, port }) => `${hostname}:${port}`) : [];
  return new Asker({
    redactor: redactorFor(settings),
    async send(request) {
      if (allowHosts && !isAllowed([...allowHosts, ...base], request.url)) {
        throw new TabspecError("its host is not among allowHosts");
      }
      return await toReply(await send(request, AbortSignal.any([signal, AbortSignal.timeout(actionTimeout)])));
    },
  });
}
