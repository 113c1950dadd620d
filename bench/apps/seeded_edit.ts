/** Edits to an application's source that a seed fixes. */
import { createHash } from "node:crypto";
import { parse } from "@babel/parser";
import { walk } from "../../src/bundle/parse.ts";

export interface Edit {
  kind: string;
  isOneFunction: boolean;
  path: string;
  /** The file's new text. */
  text: string;
}

export interface Sources {
  /** By path. */
  texts: Map<string, string>;
  /** Where each function's body opens. */
  bodies: { path: string; at: number }[];
}

const IN_A_FUNCTION: Record<string, string> = {
  "a function throws": 'throw new Error("edited");',
  "a function returns early": "if (!globalThis.edited) return;",
  "a function does more": "globalThis.edited = true;",
};

export function readSources(paths: string[]): Sources {
  const texts = new Map(paths.toSorted().map((path) => [path, Deno.readTextFileSync(path)]));
  const bodies: Sources["bodies"] = [];
  for (const [path, text] of texts) {
    if (!path.endsWith(".js")) continue;
    walk(parse(text, { sourceType: "module" }).program, (node) => {
      if ("params" in node && "body" in node && node.body.type === "BlockStatement") {
        bodies.push({ path, at: node.body.start! + 1 });
      }
    });
  }
  return { texts, bodies };
}

export function seededEdit({ texts, bodies }: Sources, seed: string): Edit {
  const pick = <T>(items: T[], what: string) =>
    items[createHash("sha256").update(`${seed} ${what}`).digest().readUInt32BE() % items.length]!;
  const { path, at } = pick(bodies, "function");
  const text = texts.get(path)!;
  const inFunction = Object.keys(IN_A_FUNCTION);
  const kind = pick([...Array(6).fill(inFunction).flat(), "the top level throws", "a style hides all"], "kind");
  if (kind in IN_A_FUNCTION) {
    return { kind, isOneFunction: true, path, text: text.slice(0, at) + IN_A_FUNCTION[kind] + text.slice(at) };
  }
  const isStyle = kind.includes("style");
  const edited = isStyle ? pick([...texts.keys()].filter((each) => each.endsWith(".css")), "style") : path;
  const added = isStyle ? "body { display: none }" : 'if (!globalThis.edited) throw new Error("edited");';
  return { kind, isOneFunction: false, path: edited, text: `${texts.get(edited)}\n${added}\n` };
}
