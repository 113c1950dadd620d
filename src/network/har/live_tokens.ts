/** What a recording's stand-ins are during one replay. */
import { fromBinary, toBinary } from "../../evidence/redaction/encodings.ts";
import { ANY_JWT, readClaims, withTimes, writeClaims } from "../../evidence/redaction/jwt.ts";
import { decoded } from "../../evidence/redaction/tokens.ts";
import { ANY_GIVEN, JWT_END } from "./stand_ins.ts";

/** A page that sets a timer for a token's end could not set one for years ahead. */
const JWT_SECONDS = 24 * 60 * 60;

function overBytes(bytes: Uint8Array, change: (binary: string) => string): Uint8Array {
  const binary = toBinary(bytes);
  const changed = change(binary);
  return changed === binary ? bytes : fromBinary(changed);
}

export class LiveTokens {
  /** From what the recording has to what the page has. */
  readonly #live = new Map<string, string>();

  /** @param onRenewed Hears claims that were made for this replay alone. */
  constructor(readonly onRenewed: (claims: string) => void) {}

  /** Whether `live` is `recorded` with values for stand-ins that have none yet. They keep those values. */
  bind(recorded: string, live: string): boolean {
    const standIns = [...new Set(recorded.match(ANY_GIVEN))].filter((standIn) => !this.#live.has(standIn));
    if (!standIns.length) return false;
    const seen = new Set<string>();
    const source = recorded.split(new RegExp(`(${standIns.join("|")})`)).map((part, index) => {
      if (index % 2 === 0) return RegExp.escape(part);
      if (seen.has(part)) return `\\k<t${standIns.indexOf(part)}>`;
      seen.add(part);
      return String.raw`(?<t${standIns.indexOf(part)}>(?!__redacted-)[^\s"\\]{8,}?)`;
    });
    const groups = new RegExp(`^${source.join("")}$`).exec(live)?.groups;
    if (groups) standIns.forEach((standIn, index) => this.#live.set(standIn, decoded(groups[`t${index}`]!)));
    return !!groups;
  }

  bindHeaders(recorded: Record<string, string>, live: Record<string, string>): void {
    for (const [name, value] of Object.entries(recorded)) {
      for (const part of value.split("; ")) live[name]?.split("; ").some((livePart) => this.bind(part, livePart));
    }
  }

  readonly recordedText = (text: string): string =>
    [...this.#live].reduce(
      (result, [recorded, live]) => result.replaceAll(live, recorded).replaceAll(encodeURIComponent(live), recorded),
      text,
    );

  recordedBytes(bytes: Uint8Array): Uint8Array {
    return this.#live.size ? overBytes(bytes, this.recordedText) : bytes;
  }

  readonly liveText = (text: string): string => {
    if (!text.includes("__redacted-")) return text;
    return text.replace(ANY_GIVEN, (standIn) => this.#live.get(standIn) ?? standIn)
      .replace(ANY_JWT, (_, header, claims, signature) => [header, this.#renewed(claims), signature].join("."));
  };

  liveBytes(bytes: Uint8Array): Uint8Array {
    return overBytes(bytes, this.liveText);
  }

  #renewed(recorded: string): string {
    const claims = this.#live.has(recorded) ? undefined : readClaims(recorded);
    if (claims?.exp === JWT_END) {
      const now = Math.floor(Date.now() / 1000);
      const live = writeClaims(withTimes(claims, now, now + JWT_SECONDS));
      this.#live.set(recorded, live);
      this.onRenewed(live);
    }
    return this.#live.get(recorded) ?? recorded;
  }
}
