/** `toMatchAriaSnapshot`. */
import * as z from "zod";
import { onlyTime } from "../core/parameters.ts";
import { within } from "../core/places.ts";
import { render } from "./aria_render.ts";
import { type Matcher, matcher, NO_ELEMENT, read } from "./matcher.ts";

const SHOWN_LINES = 60;

function block(lines: string[]): string {
  const shown = lines.length > SHOWN_LINES ? [...lines.slice(0, SHOWN_LINES), "…"] : lines;
  return shown.map((line) => `\n  ${line}`).join("") || "nothing";
}

export const toMatchAriaSnapshot: Matcher = matcher(
  { template: z.string("expected the template itself: .aria.yml files are not supported"), options: onlyTime },
  async (scope, { template }) => {
    // The YAML parser is loaded only when there is some.
    const { matchesTemplate, parseTemplate, unindent } = await import("./aria_template.ts");
    const parsed = parseTemplate(template);
    const target = scope.target.steps.length ? scope.target : within(scope, "xpath=/html/body");
    return {
      expected: block(unindent(template).split("\n")),
      async look() {
        const { values: [nodes] } = await read({ ...scope, target }, "one", "outline");
        return nodes ? { holds: matchesTemplate(nodes, parsed), received: block(render(nodes)) } : NO_ELEMENT;
      },
    };
  },
);
