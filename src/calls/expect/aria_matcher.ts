/** `toMatchAriaSnapshot`. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { Retry } from "../../tab/elements.ts";
import { options } from "../core/parameters.ts";
import { within } from "../core/places.ts";
import { storedTemplate } from "./aria_baseline.ts";
import { render } from "./aria_render.ts";
import { type Matcher, matcher, NO_ELEMENT, read } from "./matcher.ts";

const SHOWN_LINES = 60;

function block(lines: string[]): string {
  const shown = lines.length > SHOWN_LINES ? [...lines.slice(0, SHOWN_LINES), "…"] : lines;
  return shown.map((line) => `\n  ${line}`).join("") || "nothing";
}

const matching = matcher(
  { template: z.string().optional(), options: options({ name: z.string().optional() }) },
  async (scope, { template: given, options: { name, timeout, timeoutMs } }, isNot) => {
    if (given !== undefined && name !== undefined) {
      throw new TabspecError("it takes either a template or a name, not both");
    }
    // The YAML parser is loaded only when there is some.
    const { matchesTemplate, parseTemplate, unindent } = await import("./aria_template.ts");
    const target = scope.target.steps.length ? scope.target : within(scope, "xpath=/html/body");
    const outline = async () => (await read({ ...scope, target }, "one", "outline")).values[0];
    const template = given ?? await storedTemplate(scope, {
      name,
      isNot,
      limitMs: (timeout ?? timeoutMs) || scope.actionTimeoutMs,
      look: (stored) =>
        scope.tab.elements.retry(scope.progress, async () => {
          const nodes = await outline();
          if (!nodes) throw new Retry();
          return { text: render(nodes).join("\n"), matches: !!stored && matchesTemplate(nodes, parseTemplate(stored)) };
        }),
    });
    const parsed = parseTemplate(template);
    return {
      expected: block(unindent(template).split("\n")),
      async look() {
        const nodes = await outline();
        return nodes ? { holds: matchesTemplate(nodes, parsed), received: block(render(nodes)) } : NO_ELEMENT;
      },
    };
  },
);

export const toMatchAriaSnapshot: Matcher = (name, isNot) => ({
  ...matching(name, isNot),
  rearrange: (args) => args[0]?.constructor === Object ? [undefined, ...args] : args,
});
