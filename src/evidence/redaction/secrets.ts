/** The values of `--secret`. */
import { UsageError } from "../../base/errors.ts";

export const MIN_SECRET_CHARS = 6;

export type Secrets = ReadonlyMap<string, string>;

/** @throws {UsageError} If a variable is missing, or its value could not be told from other text. */
export function readSecrets(names: readonly string[]): Secrets {
  return new Map(names.map((name) => {
    const value = Deno.env.get(name);
    const refuse = (cause: string, next: string) => new UsageError(`Cannot use the secret ${name}: ${cause}`, { next });
    if (!value?.trim()) {
      throw refuse(
        `that environment variable is ${value === undefined ? "not set" : "empty"}`,
        `Set it, as in ${name}=… tabspec run, or take it out of --secret and of "secrets" in tabspec.json`,
      );
    }
    if ([...value.trim()].length < MIN_SECRET_CHARS) {
      throw refuse(
        `it is shorter than ${MIN_SECRET_CHARS} characters, so hiding it would damage unrelated text`,
        "Use a longer value, or pass it with --param if it may be shown",
      );
    }
    return [name, value];
  }));
}
