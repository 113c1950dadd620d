/** What a run has displayed so far, redacted as it comes. */
import type { Recorder } from "../../evidence/recorder.ts";
import { PASSWORD } from "../../evidence/redaction/placeholders.ts";
import type { Redactor } from "../../evidence/redaction/redactor.ts";

const KEPT_CHARS = 512_000;

export function lastChars(text: string, count: number): string {
  return text.length <= count ? text : text.slice(-count).toWellFormed();
}

/** How many characters at the end of `text` are the start of `secret`, short of all of it. */
function overlap(text: string, secret: string): number {
  if (text.endsWith(secret)) return 0;
  for (let length = Math.min(text.length, secret.length - 1); length > 0; length--) {
    if (text.endsWith(secret.slice(0, length))) return length;
  }
  return 0;
}

export class RunOutput {
  /** Counts what has been dropped from the front too. */
  length = 0;
  #text = "";
  /** The ends of the last lines, while the next may turn them into a secret. */
  #held: string[] = [];
  readonly #secrets: string[];
  /** Those of its specs, which learn passwords as they are typed. */
  readonly #learners: Redactor[] = [];

  constructor(readonly redactor: Redactor, readonly onGrowth: () => void) {
    this.#secrets = [...redactor.secrets.values()].map((secret) => secret.trim());
  }

  get text(): string {
    return lastChars(this.#text, KEPT_CHARS);
  }

  /** What came after the first `length` characters, as far as it is kept. */
  since(length: number): string {
    return length < this.length ? lastChars(this.#text, Math.min(this.length - length, KEPT_CHARS)) : "";
  }

  follow(recorder: Recorder): void {
    const { redactor } = recorder;
    this.#learners.push(redactor);
    recorder.onText = (text) => this.add(redactor.passwords.has(text) ? PASSWORD : text, redactor);
  }

  /** Adds a line. One that completes a secret joins those that began it, so that the whole is found. */
  add(line: string, redactor = this.redactor): void {
    const joined = this.#held.join("") + line;
    const isWhole = this.#secrets.some((secret) => joined.startsWith(secret));
    if (!isWhole && this.#held.length && this.#secrets.some((secret) => line && secret.startsWith(joined))) {
      return void this.#held.push(line);
    }
    const text = isWhole ? joined : [...this.#held, line].join("\n");
    const cut = text.length - Math.max(0, ...this.#secrets.map((secret) => overlap(text, secret)));
    this.#held = cut < text.length ? [text.slice(cut)] : [];
    this.#append(redactor.prose(text.slice(0, cut)) + (this.#held.length ? "" : "\n"));
  }

  #append(text: string): void {
    const redacted = this.redactor.prose(text);
    this.length += redacted.length;
    this.#text += redacted;
    if (this.#text.length > 2 * KEPT_CHARS) this.#text = this.text;
    this.onGrowth();
  }

  /** @returns The whole, also without passwords that were typed only after they had been shown. */
  end(): string {
    if (this.#held.length) this.#append(`${this.#held.splice(0).join("\n")}\n`);
    const learners = this.#learners.filter(({ hasPasswords }) => hasPasswords);
    return lastChars(learners.reduce((text, learner) => learner.prose(text), this.#text), KEPT_CHARS);
  }
}
