/** Finds a secret that is entered over several steps, none of which holds it whole. */
import { placeholder } from "./placeholders.ts";

/** What one step enters. */
export interface Piece {
  step: number;
  /** The step's argument: a text, or the name of a key. */
  given: string;
  /** What that may add to a field. A key has two texts, since Shift may be down. */
  texts: string[];
  /** A key that only shapes what others enter, or that comes up. */
  isSilent?: boolean;
}

/** Pieces that spell the secret's characters from `from` up to `to`. */
interface Chain {
  from: number;
  to: number;
  pieces: Piece[];
  /** The stray characters since its last piece, such as a slip that is then deleted. */
  strays: number;
  isUnbroken: boolean;
}

const MAX_STRAYS = 8;
/** Fewer characters than these say little of a secret, and occur by chance. */
const MIN_BEGINNING = 4;
const MIN_MIDDLE = 6;
const MIN_ALONE = 10;
/** Each beginning is one more value to look for in all traffic. */
const MAX_BEGINNING = 128;
/** Scripts leave these out when each group of a code has a field of its own. */
const SEPARATORS = /[\s-]/g;

const bare = (text: string) => text.replace(SEPARATORS, "");
const isCharacter = ({ texts }: Piece) => texts.some((text) => [...text].length === 1);

class Speller {
  readonly letters: string;
  /** Where in the value each letter ends. */
  readonly #ends: number[];
  #chains: Chain[] = [];

  constructor(readonly name: string, readonly value: string) {
    this.letters = bare(value);
    this.#ends = value.split("").flatMap((char, at) => bare(char) ? [at + 1] : []);
  }

  beginning(letters: number): string {
    return this.value.slice(0, this.#ends[letters - 1]);
  }

  /** @returns The chains that end with `piece`. */
  take(piece: Piece): Chain[] {
    const { letters } = this;
    const texts = piece.texts.map(bare);
    const grown = texts.filter(Boolean).flatMap((text) => [
      ...this.#chains.filter(({ to }) => letters.startsWith(text.slice(0, letters.length - to), to)).map((chain) => ({
        ...chain,
        to: Math.min(letters.length, chain.to + text.length),
        pieces: [...chain.pieces, piece],
        strays: 0,
      })),
      ...this.#placesOf(text).map(([from, to]) => ({ from, to, pieces: [piece], strays: 0, isUnbroken: true })),
    ]);
    const waiting = texts.includes("") ? this.#chains : this.#chains.filter(({ from }) => !from)
      .map((chain) => isCharacter(piece) ? { ...chain, strays: chain.strays + 1, isUnbroken: false } : chain)
      .filter(({ strays }) => strays <= MAX_STRAYS);
    const latest = new Map([...waiting, ...grown].map((chain) => [`${chain.from} ${chain.to}`, chain]));
    this.#chains = [...latest.values()].filter(({ to }) => to < letters.length);
    return grown;
  }

  /** Where `text` lies in the secret, or ends with its beginning. */
  #placesOf(text: string): [from: number, to: number][] {
    const { letters } = this;
    const places: [number, number][] = [];
    for (let at = letters.indexOf(text); at >= 0; at = letters.indexOf(text, at + 1)) {
      places.push([at, at + text.length]);
    }
    for (let to = 1; to < Math.min(text.length, letters.length); to++) {
      if (text.endsWith(letters.slice(0, to))) places.push([0, to]);
    }
    return places;
  }
}

export interface HiddenPiece {
  given: string;
  standIn: string;
}

export class Pieces {
  readonly #spellers: Speller[];
  readonly #all: Piece[] = [];
  readonly #spelled = new Map<Piece, { name: string; pieces: Piece[] }>();
  /** Long beginnings, whose rest a failure may have kept from being entered. */
  readonly #begun = new Map<Piece, string>();

  /** @param onBeginning Hears what a field holds of a secret so far, which the page may show or send. */
  constructor(secrets: readonly { name: string; value: string }[], readonly onBeginning: (text: string) => void) {
    this.#spellers = secrets.map(({ name, value }) => new Speller(name, value));
  }

  get last(): Piece | undefined {
    return this.#all.at(-1);
  }

  add(piece: Piece): void {
    this.#all.push(piece);
    if (piece.isSilent) return;
    for (const speller of this.#spellers) {
      const { name, letters } = speller;
      for (const { from, to, pieces, isUnbroken } of speller.take(piece)) {
        const isWhole = to - from === letters.length;
        if (pieces.length === 1) {
          if (!from && !isWhole && to >= MIN_ALONE) this.#begun.set(piece, name);
        } else if (isWhole || (isUnbroken && to - from >= (from ? MIN_MIDDLE : MIN_BEGINNING))) {
          const known = this.#spelled.get(pieces[0]!);
          if (pieces.length >= (known?.pieces.length ?? 0)) this.#spelled.set(pieces[0]!, { name, pieces });
          if (!from && !isWhole && to <= MAX_BEGINNING) this.onBeginning(speller.beginning(to));
        }
      }
    }
  }

  /** By step. Characters between a secret's pieces go too: what stayed would tell which ones did not. */
  hidden(hasPassed: boolean): Map<number, HiddenPiece> {
    const all = this.#all;
    const hidden = new Map<number, HiddenPiece>();
    const hide = ({ step, given }: Piece, name: string) => hidden.set(step, { given, standIn: placeholder(name) });
    if (!hasPassed) this.#begun.forEach((name, piece) => hide(piece, name));
    for (const { name, pieces } of this.#spelled.values()) {
      const own = new Set(pieces);
      let [first, last] = [all.indexOf(pieces[0]!), all.indexOf(pieces.at(-1)!)];
      while (all[first - 1]?.isSilent) first--;
      while (all[last + 1]?.isSilent) last++;
      for (const piece of all.slice(first, last + 1)) {
        if (own.has(piece) || piece.isSilent || isCharacter(piece)) hide(piece, name);
      }
    }
    return hidden;
  }
}
