/** A run's pages and scripts. Each is decoded and parsed once, when the first spec needs that. */
import { identify } from "../../base/digest.ts";
import { memoize } from "../../base/memoize.ts";
import { asText } from "../../base/text.ts";
import type { ReadBlob } from "../canonical.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { ScriptChange } from "./script_change.ts";

const PIN = /\b(sha(?:256|384|512))-([\w+/-]{43,})/g;

/** A digest by which a browser checks a script. */
interface Pin {
  algorithm: string;
  /** In base64url. */
  digest: string;
}

export class Version {
  readonly mentions: (piece: string) => boolean = memoize((piece: string) => !!this.text?.includes(piece));
  readonly outline: (isModule: boolean) => Outline | undefined = memoize((isModule: boolean) =>
    this.text === undefined ? undefined : outlineOf(this.text, isModule)
  );
  #pins: Pin[] | undefined;

  /** @param text Undefined if it is not UTF-8. */
  constructor(readonly digest: string, readonly text: string | undefined) {}

  get pins(): Pin[] {
    return this.#pins ??= [...this.text?.matchAll(PIN) ?? []].map(([, algorithm, digest]) => ({
      algorithm: algorithm!,
      digest: digest!.replaceAll("+", "-").replaceAll("/", "_"),
    }));
  }
}

export class Texts {
  readonly #versions = new Map<string, Version>();
  readonly #changes = new Map<string, ScriptChange | undefined>();

  of({ body, digest }: { body: Uint8Array; digest: string }): Version {
    if (!this.#versions.has(digest)) this.#versions.set(digest, new Version(digest, asText(body)));
    return this.#versions.get(digest)!;
  }

  written(text: string): Version {
    const body = new TextEncoder().encode(text);
    return this.of({ body, ...identify(body) });
  }

  async recorded(digest: string, readBlob: ReadBlob): Promise<Version> {
    return this.#versions.get(digest) ?? this.of({ body: await readBlob(digest), digest });
  }

  /** Undefined if either does not parse. */
  change(then: Version, now: Version, isModule: boolean): ScriptChange | undefined {
    const key = `${then.digest} ${now.digest} ${isModule}`;
    if (!this.#changes.has(key)) {
      const after = now.outline(isModule);
      const before = after && then.outline(isModule);
      this.#changes.set(key, before && new ScriptChange(before, after));
    }
    return this.#changes.get(key);
  }
}
