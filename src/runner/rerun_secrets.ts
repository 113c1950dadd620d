/** Gives a rerun what redaction took out of its record. */
import { UsageError } from "../base/errors.ts";
import type { Json } from "../base/value_codec.ts";
import type { RunRecord } from "../evidence/record.ts";
import { toBinary } from "../evidence/redaction/encodings.ts";
import { PASSWORD, withoutTags } from "../evidence/redaction/placeholders.ts";
import type { Redactor } from "../evidence/redaction/redactor.ts";
import type { Config } from "../config/config.ts";

/** A run folder may come from anywhere, so it cannot itself ask for an environment variable. */
export function secretsForRerun({ specs }: RunRecord, declared: string[]): string[] {
  const recorded = specs.flatMap(({ context }) => context.settings.secrets ?? []).map(String);
  const lacking = [...new Set(recorded)].filter((name) => !declared.includes(name));
  if (!lacking.length) return declared;
  throw new UsageError(`Cannot run it again: it used secrets that are not declared now (${lacking.join(", ")})`, {
    next: `Add ${lacking.map((name) => `--secret ${name}`).join(" ")}`,
  });
}

export function restoreText(text: string, redactor: Redactor): string {
  return new TextDecoder().decode(redactor.restore(new TextEncoder().encode(text)));
}

/** A param that was typed as a password is taken from a spec that did not type it, or from the config. */
export function restoreParams({ specs }: RunRecord, configured: Config["params"], redactor: Redactor): Json {
  const restore = (_: string, part: unknown) => typeof part === "string" ? restoreText(part, redactor) : part;
  return Object.fromEntries(
    Object.keys(specs[0]!.context.params).map((name) => {
      const whole = [...specs.map(({ context }) => context.params[name]), configured?.[name]]
        .map((value) => JSON.stringify(value)).find((json) => json && !json.includes(PASSWORD));
      if (whole) return [name, JSON.parse(whole, restore)];
      throw new UsageError(`Cannot run it again: the param "${name}" was typed as a password, so it is not recorded`, {
        next: 'Put it under "params" in tabspec.json, or pass passwords with --secret',
      });
    }),
  );
}

export function restoreSource(bytes: Uint8Array, redactor: Redactor): Uint8Array {
  if (!withoutTags(toBinary(bytes)).includes(PASSWORD)) return redactor.restore(bytes);
  throw new UsageError("Cannot run the script from standard input again: the password in it is not recorded", {
    next: "Pass passwords with --secret, or save the script as a spec",
  });
}
