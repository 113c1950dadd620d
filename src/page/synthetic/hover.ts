/** Remembers what the pointer is over, and sends the events of entering and leaving. */
import type { MouseInput } from "../input_events.ts";
import { fireMouse } from "./mouse_events.ts";
import type { Hit } from "./routing.ts";
import { lineage } from "./tree.ts";

/** The chain is kept because the element may be gone by the time that the pointer leaves its ancestors. */
interface Hovered extends Hit {
  chain: Node[];
}

const LOCAL = { bubbles: false, cancelable: false, composed: false };

/** For each family of events, one entry per document, outermost first. */
const hovered: Record<"pointer" | "mouse", Hovered[]> = { pointer: [], mouse: [] };

async function cross(family: string, from: Hovered | undefined, to: Hovered | undefined, input: MouseInput) {
  if (from?.element === to?.element) return;
  const at = to ?? from!;
  const left = from?.element.isConnected ? from.element : null;
  const only = (side?: Hovered, other?: Hovered) =>
    side?.chain.filter((node) => node.isConnected && !other?.chain.includes(node)) ?? [];

  if (left) await fireMouse(`${family}out`, at, input, { relatedTarget: to?.element }, left);
  for (const node of only(from, to)) {
    await fireMouse(`${family}leave`, at, input, { ...LOCAL, relatedTarget: to?.element }, node);
  }
  if (to) await fireMouse(`${family}over`, at, input, { relatedTarget: left });
  for (const node of only(to, from).reverse()) {
    await fireMouse(`${family}enter`, at, input, { ...LOCAL, relatedTarget: left }, node);
  }
}

export async function hoverOver(
  hits: Hit[],
  input: MouseInput,
  families: readonly (keyof typeof hovered)[] = ["pointer", "mouse"],
): Promise<void> {
  const now = hits.map((hit) => ({ ...hit, chain: [...lineage(hit.element), hit.element.ownerDocument] }));
  const before = { ...hovered };
  for (const family of families) hovered[family] = now;
  const isSameDocument = (old: Hovered | undefined, depth: number) => old?.chain.at(-1) === now[depth]?.chain.at(-1);

  for (let depth = Math.max(before.pointer.length, before.mouse.length) - 1; depth >= 0; depth--) {
    for (const family of families) {
      const old = before[family][depth];
      if (!isSameDocument(old, depth)) await cross(family, old, undefined, input);
    }
  }
  for (const [depth, hit] of now.entries()) {
    for (const family of families) {
      const old = before[family][depth];
      await cross(family, isSameDocument(old, depth) ? old : undefined, hit, input);
    }
  }
}
