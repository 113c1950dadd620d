import { inert } from "./terminal_text.ts";

/** A line that GitHub Actions turns into an annotation. */
export function workflowCommand(
  name: string,
  properties: Record<string, string | number | undefined>,
  message: string,
): string {
  const escape = (text: string, special: RegExp) => inert(text).replace(special, encodeURIComponent);
  const pairs = Object.entries(properties).filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${escape(String(value), /[%\n:,]/g)}`);
  return `::${name} ${pairs.join(",")}::${escape(message, /[%\n]/g)}\n`;
}
