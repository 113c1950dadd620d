export const code = (text: string): string => `\`${text}\``;

export function table(head: string[], rows: (string | undefined)[][]): string {
  const line = (cells: (string | undefined)[]) =>
    `| ${cells.map((cell = "") => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

export function flagSyntax(name: string, value: string | undefined): string {
  return code(`--${name}${value ? ` ${value}` : ""}`);
}

/** Replaces what stands between each `<!-- generated: name -->` and its `<!-- end -->`, and keeps the prose around. */
export function withBlocks(path: string, text: string, blocks: Record<string, string>): string {
  const marked = /(<!-- generated: (.+?) -->).*?<!-- end -->/gs;
  const odd = new Set([...text.matchAll(marked)].map((match) => match[2]))
    .symmetricDifference(new Set(Object.keys(blocks)));
  for (const name of odd) {
    throw new Error(`${name! in blocks ? "Add to" : "Remove from"} ${path}: <!-- generated: ${name} --><!-- end -->`);
  }
  return text.replace(marked, (_, start: string, name: string) => `${start}\n\n${blocks[name]}\n\n<!-- end -->`);
}
