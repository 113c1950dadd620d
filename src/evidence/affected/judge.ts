/** The second judgement of a result whose responses have changed: could the spec tell? See docs/reference/evidence.md. */
import { createHash } from "node:crypto";
import { memoize } from "../../base/memoize.ts";
import { asText } from "../../base/text.ts";
import { toBase64 } from "../../base/value_codec.ts";
import { Canonicalizer, type ReadBlob } from "../canonical.ts";
import type { ResponseRecord, SpecRecord } from "../record.ts";
import { fileNameOf, lastingName } from "./file_names.ts";
import { pageLinks, withAddresses } from "./page_links.ts";
import type { MovedLink } from "./script_change.ts";
import type { ScriptUses } from "./script_uses.ts";
import type { Texts, Version } from "./texts.ts";

/** The same answer, one that differs only in its body, or a sentence on what else differs. */
export type Now = "same" | { body: Uint8Array; digest: string } | { why: string };

/** A response that can be had again without a browser. */
export interface Source {
  recorded: ResponseRecord;
  /** What messages call it. */
  name: string;
  at(url: string): Promise<Now>;
}

export interface Case {
  spec: SpecRecord;
  /** The spec's own. */
  code: string;
  uses: ScriptUses;
  /** In the order of the spec's requests. */
  sources: Source[];
  readBlob: ReadBlob;
}

/** Ends a judgement, with why the spec must run. */
class MustRun extends Error {}

const VITE_TOKEN = /\bconst wsToken = "[\w-]*"/;

class Judgement {
  /** From where the spec found each script to where it would find it now. */
  readonly #urls = new Map<string, string>();
  readonly #modules = new Set<string>();
  readonly #classics = new Set<string>();
  readonly #unchanged: Source[] = [];
  readonly #changedScripts: Source[] = [];
  readonly #responses: Map<string, ResponseRecord[]>;

  constructor(readonly subject: Case, readonly texts: Texts) {
    this.#responses = Map.groupBy(subject.spec.responses, ({ url }) => url);
  }

  /** A script is asked for after the page or script that names it, so one pass finds where each is now. */
  async run(): Promise<void> {
    for (const source of this.subject.sources) {
      const { url, type } = source.recorded;
      if (!this.#urls.has(url)) this.#urls.set(url, url);
      const now = await source.at(this.#urls.get(url)!);
      if (now !== "same" && "why" in now) throw new MustRun(now.why);
      if (type === "document") await this.#judgePage(source, now === "same" ? undefined : this.texts.of(now));
      else if (now === "same") this.#unchanged.push(source);
      else await this.#judgeScript(source, this.texts.of(now));
    }
    this.#judgeCopies();
    await this.#judgeMoves();
    await this.#judgePins();
  }

  async #then({ body }: ResponseRecord): Promise<Version | undefined> {
    return "digest" in body ? await this.texts.recorded(body.digest, this.subject.readBlob) : undefined;
  }

  async #judgePage({ recorded, name }: Source, now: Version | undefined): Promise<void> {
    const then = await this.#then(recorded);
    const links = pageLinks(then?.text ?? "", recorded.url);
    const fresh = now ? pageLinks(now.text ?? "", recorded.url) : links;
    if (now) {
      const isAlike = links.length === fresh.length &&
        links.every(({ address }, i) => lastingName(address) === lastingName(fresh[i]!.address));
      const asBefore = isAlike && now.text && withAddresses(now.text, fresh, links.map(({ address }) => address));
      const isSame = asBefore && then?.text && this.#isSameText(recorded, then.text, asBefore);
      if (!isSame || await this.#wasHandedOver(recorded)) throw new MustRun(`${name} has changed`);
    }
    for (const [i, { url, runsAs }] of links.entries()) {
      if (runsAs) (runsAs === "module" ? this.#modules : this.#classics).add(url);
      this.#move(url, fresh[i]!.url);
    }
  }

  #isSameText(recorded: ResponseRecord, then: string, now: string): boolean {
    if (then === now) return true;
    const canonical = new Canonicalizer(this.subject.spec, this.subject.readBlob);
    return canonical.bodyText(then, recorded) === canonical.bodyText(now, recorded);
  }

  async #judgeScript(source: Source, fresh: Version): Promise<void> {
    const { recorded, recorded: { url }, name } = source;
    const changed = (how = "has changed") => new MustRun(`${name} ${how}`);
    if (recorded.type !== "script") throw changed();
    const isOnlyRun = this.#responses.get(url)!.every(({ type, answeredBy }) => type === "script" && !answeredBy);
    if (!isOnlyRun || await this.#wasHandedOver(recorded)) throw changed("has changed, and was also read as data");
    const [then, use] = [await this.#then(recorded), this.subject.uses[url]];
    // With another length, the browser decoded it in another way, or the record has it redacted.
    if (!use || then?.text?.length !== use.length) throw changed("has changed, and not all that ran of it is known");
    // Each start of Vite's server has a new token for its socket.
    const token = url.endsWith("/@vite/client") && VITE_TOKEN.exec(then.text)?.[0];
    const now = token && fresh.text ? this.texts.written(fresh.text.replace(VITE_TOKEN, token)) : fresh;
    const change = this.texts.change(then, now, this.#isModule(url));
    if (!change) throw changed("has changed, and does not parse");
    const why = change.whyFelt(use);
    if (why) throw changed(why);
    this.#follow(url, change.links(use));
    this.#changedScripts.push(source);
  }

  #isModule(url: string): boolean {
    return this.#modules.has(url) && !this.#classics.has(url);
  }

  /** Whether the spec itself got the body, as from `response.text()` or a download. */
  async #wasHandedOver(recorded: ResponseRecord): Promise<boolean> {
    const { spec: { steps, downloads }, readBlob } = this.subject;
    if (downloads.some(({ url }) => url === recorded.url)) return true;
    const { body } = recorded;
    if (!("digest" in body)) return false;
    const results = await Promise.all(steps.map(async ({ result }) => {
      const { $type, value } = Object(result);
      if ($type !== "blob") return JSON.stringify(result);
      return value.size < body.size ? "" : asText(await readBlob(value.digest)) ?? "";
    }));
    const large = results.filter((result) => result.length * 3 >= body.size);
    if (!large.length) return false;
    const bytes = await readBlob(body.digest);
    const forms = [JSON.stringify(asText(bytes) ?? "").slice(1, -1), toBase64(bytes)];
    return large.some((result) => forms.some((form) => result.includes(form)));
  }

  #follow(from: string, links: MovedLink[]): void {
    for (const { address, now, isImport } of links) {
      if (isImport && /^(\.{0,2}\/|\w+:)/.test(address)) {
        this.#move(URL.parse(address, from)?.href ?? address, URL.parse(now, from)?.href ?? now);
      } else if (isImport) {
        if (address !== now) throw new MustRun(`${fileNameOf(from)} now imports ${now}`);
      } else {
        // What it is relative to is up to the code that reads it.
        const [name, newName] = [fileNameOf(address), fileNameOf(now)];
        const named = [...this.#responses.keys()].filter((url) => fileNameOf(url) === name);
        for (const url of named) this.#move(url, url.replace(name, () => newName));
      }
    }
  }

  /** All who named one script must name one script still, or the browser would run it twice. */
  #move(url: string, to: string): void {
    if (!this.#responses.has(url)) return;
    if ((this.#urls.get(url) ?? to) !== to) throw new MustRun(`${fileNameOf(url)} is now loaded under two names`);
    this.#urls.set(url, to);
  }

  /** A route may have given a script out under another address, where other functions of it ran. */
  #judgeCopies(): void {
    const judged = new Set(this.#changedScripts.map(({ recorded }) => recorded.url));
    const digestOf = ({ body }: ResponseRecord) => "digest" in body ? body.digest : undefined;
    const others = new Set(this.subject.spec.responses.filter(({ url }) => !judged.has(url)).map(digestOf));
    const copied = this.#changedScripts.find(({ recorded }) => others.has(digestOf(recorded)));
    if (copied) throw new MustRun(`${copied.name} has changed, and was also loaded from another address`);
  }

  /** Looks for whoever still goes by the old name of a script. */
  async #judgeMoves(): Promise<void> {
    const { spec, code, sources, uses } = this.subject;
    const moved = [...this.#urls].filter(([url, to]) => url !== to).map(([url]) => url);
    if (!moved.length) return;
    if (new Set(this.#urls.values()).size < this.#urls.size) throw new MustRun("two scripts have become one");
    const said = code + JSON.stringify(spec.steps.map(({ args, result }) => [args, result]));
    const checked = new Set(sources.map(({ recorded }) => recorded.url));
    const pages = await Promise.all(
      spec.responses.filter(({ type }) => type === "document").map(async (recorded) => {
        const html = (await this.#then(recorded))?.text ?? "";
        const links = checked.has(recorded.url) ? pageLinks(html, recorded.url) : [];
        return withAddresses(html, links, links.map(() => ""));
      }),
    );
    for (const url of moved) {
      const name = fileNameOf(url);
      const isAnswered = this.#responses.get(url)!.some(({ answeredBy }) => answeredBy);
      if (!checked.has(url) || isAnswered || said.includes(name)) {
        throw new MustRun(`${name} has a new address, and the spec goes by the old one`);
      }
      if (pages.some((html) => html.includes(name))) {
        throw new MustRun(`${name} has a new address, and a page still has the old one`);
      }
    }
    const names = moved.map(fileNameOf);
    for (const { recorded, name } of this.#unchanged.filter(({ recorded }) => recorded.type === "script")) {
      const then = await this.#then(recorded);
      if (!then || !names.some((each) => then.mentions(each))) continue;
      const change = this.texts.change(then, then, this.#isModule(recorded.url));
      if (!change) throw new MustRun(`${name} names a script that has moved, and does not parse`);
      const use = uses[recorded.url];
      this.#follow(recorded.url, change.links(use?.length === then.text?.length ? use : undefined));
    }
  }

  /** A browser refuses a script that an `integrity` attribute or a policy knows by its old digest. */
  async #judgePins(): Promise<void> {
    if (!this.#changedScripts.length) return;
    const { spec: { responses }, readBlob } = this.subject;
    const readable = responses.filter(({ type }) => ["document", "script", "fetch", "xhr"].includes(type));
    const pins = (await Promise.all(readable.map(async (recorded) => [
      ...(await this.#then(recorded))?.pins ?? [],
      ...this.texts.written(recorded.headers["content-security-policy"] ?? "").pins,
    ]))).flat();
    for (const { recorded: { body }, name } of pins.length ? this.#changedScripts : []) {
      const bytes = await readBlob((body as { digest: string }).digest);
      const digestBy = memoize((algorithm: string) => createHash(algorithm).update(bytes).digest("base64url"));
      if (pins.some(({ algorithm, digest }) => digest === digestBy(algorithm))) {
        throw new MustRun(`${name} has changed, and a page asks for it by its old digest`);
      }
    }
  }
}

/** Why the spec must run, unless all that has changed is code that it never ran. */
export async function whyAffected(subject: Case, texts: Texts): Promise<string | undefined> {
  try {
    await new Judgement(subject, texts).run();
  } catch (error) {
    if (error instanceof MustRun) return error.message;
    throw error;
  }
}
