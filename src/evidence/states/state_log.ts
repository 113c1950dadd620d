/** Collects a spec's page states, each distinct part once. They are redacted at the end, when all passwords are known. */
import { gzipSync } from "node:zlib";
import type { Content } from "../../base/digest.ts";
import {
  ariaLinesOf,
  LONG_ATTRIBUTES,
  LONG_TEXT_CHARS,
  type TakenDocument,
  type TakenState,
} from "../../tab/page_state.ts";
import type { SpecRecord, StateRef } from "../record.ts";
import { PASSWORD } from "../redaction/placeholders.ts";
import type { Redactor } from "../redaction/redactor.ts";
import {
  type StateNode,
  type StatePack,
  STATES_FORMAT,
  type StoredDocument,
  type StoredNode,
  type StoredState,
} from "./format.ts";

const MAX_CHARS = 64 * 1024 * 1024;

type Texts = TakenDocument["content"]["texts"];
type Value = NonNullable<StateNode["attributes"]>[string] | { text: number };

/** A long text is apart from its node: among its document's texts when it comes, and then among the log's. */
interface SentNode extends Omit<StateNode, "attributes" | "childNodes"> {
  attributes?: Record<string, Value>;
  childNodes?: SentNode[];
}

function isLong(value: Value | undefined): value is { text: number } {
  return typeof value === "object" && !!value;
}

/** Gives equal texts one index. */
class Table {
  readonly indexes = new Map<string, number>();
  chars = 0;

  indexOf(text: string): number {
    if (!this.indexes.has(text)) {
      this.indexes.set(text, this.indexes.size);
      this.chars += text.length;
    }
    return this.indexes.get(text)!;
  }
}

function mapValues<From, To>(fields: Record<string, From>, change: (value: From, key: string) => To) {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, change(value, key)]));
}

export class StateLog {
  readonly #nodes = new Table();
  readonly #longTexts = new Table();
  readonly #ariaSnapshots = new Table();
  readonly #states: StoredState[] = [];
  readonly #roots = new WeakMap<object, number>();

  #addNode({ childNodes, ...own }: SentNode, texts: Texts): number {
    for (const name of LONG_ATTRIBUTES) {
      const value = own.attributes?.[name];
      if (isLong(value)) value.text = this.#longTexts.indexOf(texts[value.text]!);
    }
    const children = childNodes?.map((node) => this.#addNode(node, texts));
    return this.#nodes.indexOf(JSON.stringify({ ...own, childNodes: children }));
  }

  #addDocument({ target, content, frames, ...rest }: TakenDocument): StoredDocument {
    if (!this.#roots.has(content)) this.#roots.set(content, this.#addNode(JSON.parse(content.json), content.texts));
    const inner = Object.fromEntries(frames.map(({ id, document }) => [id, this.#addDocument(document)]));
    return { ...rest, target: target?.id, node: this.#roots.get(content)!, frames: inner };
  }

  /** @param overLimit Keep it even if the log is full. */
  add(taken: TakenState | { leftOut: string }, overLimit = false): StateRef {
    if ("leftOut" in taken) return taken;
    if (!overLimit && this.#nodes.chars + this.#longTexts.chars + this.#ariaSnapshots.chars > MAX_CHARS) {
      return { leftOut: "the spec's page states are over their limit of 64 MiB" };
    }
    try {
      const aria = this.#ariaSnapshots.indexOf(ariaLinesOf(taken.document).join("\n"));
      return { state: this.#states.push({ ...taken, aria, document: this.#addDocument(taken.document) }) - 1 };
    } catch (error) {
      if (error instanceof RangeError) return { leftOut: "the page is nested too deeply" };
      throw error;
    }
  }

  close(redactor: Redactor, put: (bytes: Uint8Array) => Content): SpecRecord["states"] {
    if (!this.#states.length) return undefined;
    const texts = new Map<string, Content>();
    const stored = (text: string) => {
      if (text.length < LONG_TEXT_CHARS) return text;
      if (!texts.has(text)) texts.set(text, put(gzipSync(text)));
      return texts.get(text)!;
    };
    const url = (text: string) => redactor.text(redactor.requestUrl(text));
    const attribute = (value: string, name: string) => {
      if (name === "value" && redactor.passwords.has(value)) return PASSWORD;
      if (/^(href|src|rr_src|action)$/.test(name)) return url(value);
      return name === "_cssText" || name === "rr_dataURL" ? redactor.text(value) : redactor.prose(value);
    };
    const longTexts = [...this.#longTexts.indexes.keys()];
    const valueOf = (given: Value, name: string) => {
      const value = isLong(given) ? longTexts[given.text]! : given;
      return typeof value === "string" ? stored(attribute(value, name)) : value;
    };
    const nodeOf = (json: string): StoredNode => {
      const { attributes, textContent, ...rest }: Omit<SentNode, "childNodes"> = JSON.parse(json);
      return {
        ...rest,
        textContent: textContent && stored(redactor.prose(textContent)),
        attributes: attributes && Object.fromEntries(
          Object.entries(attributes).map(([name, value]) => [redactor.text(name), valueOf(value, name)]),
        ),
      };
    };
    const documentOf = (document: StoredDocument): StoredDocument => (
      { ...document, url: url(document.url), frames: mapValues(document.frames, documentOf) }
    );
    const pack: StatePack = {
      format: STATES_FORMAT,
      nodes: [...this.#nodes.indexes.keys()].map(nodeOf),
      ariaSnapshots: [...this.#ariaSnapshots.indexes.keys()].map((text) => redactor.prose(text)),
      states: this.#states.map((state) => ({ ...state, document: documentOf(state.document) })),
    };
    return { pack: put(gzipSync(JSON.stringify(pack))), texts: [...texts.values()] };
  }
}
