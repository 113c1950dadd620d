/** Picks the one element that a query means, and remembers what it saw for the answer. */
import { describeWithSelector } from "./nearest.ts";
import { NotYet, Refusal } from "./outcome.ts";
import { NO_MATCH, type Query } from "./protocol.ts";
import { queryAll } from "./query.ts";

/** One operation's view of the page. */
export class Resolver {
  matches: number | undefined;
  found: Element | undefined;

  #includesDetached = false;

  /** For what Playwright also does to a handle whose node has left the page. */
  evenDetached({ isLenient }: Query): this {
    this.#includesDetached = !!isLenient;
    return this;
  }

  all(query: Query): Element[] {
    const elements = queryAll(query.steps, false, this.#includesDetached);
    this.matches = elements.length;
    return elements;
  }

  /** @throws {Refusal} If a strict query matches several. */
  first(query: Query): Element | undefined {
    const elements = this.all(query);
    if (query.strict && elements.length > 1) {
      throw new Refusal(
        `it is ambiguous: ${elements.length} elements match (strict mode violation)`,
        "Narrow it with { exact: true }, filter() or first(), or use one of the selectors above",
        elements.slice(0, 5).map((element) => describeWithSelector(element, query)),
      );
    }
    return this.found = elements[0];
  }

  /** @throws {NotYet} If nothing matches. */
  one(query: Query): Element {
    const element = this.first(query);
    if (!element) throw new NotYet(NO_MATCH);
    return element;
  }
}
