/** Prints what `observe()` gave in a line for each element, which takes about half the characters of its JSON. */
import * as z from "zod";

const element = z.strictObject({
  id: z.number(),
  role: z.string(),
  name: z.string(),
  value: z.string().optional(),
  states: z.array(z.string()),
  description: z.string().optional(),
  error: z.string().optional(),
});
const elements = z.array(element);
const observation = z.strictObject({
  url: z.string(),
  title: z.string(),
  viewport: z.object({ width: z.number(), height: z.number() }),
  scroll: z.object({ y: z.number(), height: z.number(), scrollHeight: z.number() }),
  elements,
});

function lineOf({ id, role, name, value, states, description, error }: z.output<typeof element>): string {
  const texts = Object.entries({ value, error, description }).filter(([, text]) => text);
  return [
    `e${id} ${role}`,
    ...name ? [JSON.stringify(name)] : [],
    ...states.map((state) => `[${state}]`),
    ...texts.map(([label, text]) => `${label}=${JSON.stringify(text)}`),
  ].join(" ");
}

/** Undefined unless `value` is an observation or some of its elements, with nothing added. */
export function observationText(value: unknown): string | undefined {
  const some = elements.min(1).safeParse(value);
  if (some.success) return some.data.map(lineOf).join("\n");
  const { data } = observation.safeParse(value);
  if (!data) return undefined;
  const { y, height, scrollHeight } = data.scroll;
  const place = scrollHeight > height
    ? `, showing ${Math.round(y)}-${Math.round(y + height)} of ${scrollHeight} px`
    : "";
  const lines = data.elements.length ? data.elements.map(lineOf) : ["No elements"];
  return [`${JSON.stringify(data.title)} at ${data.url}${place}`, ...lines].join("\n");
}
