/** A run's use of redaction. */
import { TabspecError } from "../base/errors.ts";
import { Redactor } from "../evidence/redaction/redactor.ts";
import { readSecrets, type Secrets } from "../evidence/redaction/secrets.ts";

/** The values are read from the environment each time, so that no settings object holds one. */
export function redactorFor(
  { secrets, redact, lentSecrets }: { secrets: string[]; redact: boolean; lentSecrets?(): Secrets },
): Redactor {
  return new Redactor(new Map([...readSecrets(secrets), ...lentSecrets?.() ?? []]), redact);
}

/** For an error that leaves a run other than by its record. It keeps its class, which decides the exit code. */
export function redactError(error: unknown, redactor: Redactor): unknown {
  if (redactor.isIdle) return error;
  const redact = (text: string) => redactor.prose(text);
  if (!(error instanceof Error)) return typeof error === "string" ? redact(error) : error;
  // Not by assignment: a DOMException has only getters.
  const set = (key: string, value: unknown) => Reflect.defineProperty(error, key, { value, configurable: true });
  set("stack", error.stack && redact(error.stack));
  set("message", redact(error.message));
  if (error.cause !== undefined) set("cause", redact(Deno.inspect(error.cause)));
  if (error instanceof TabspecError) {
    error.log = error.log.map(redact);
    error.nearest = error.nearest.map(redact);
    error.next &&= redact(error.next);
  }
  return error;
}
