/** Tells whether an element is moving, and spends frames on that only when there is a sign of motion. */
import { contains, lineage } from "./dom.ts";
import { nextFrame } from "./pacing.ts";

const GEOMETRY =
  /^(transform|translate|scale|rotate|offset|inset|top|left|right|bottom|margin|padding|flex|grid|gap|font-?size|(m(in|ax)-?)?(width|height))/i;
const PLACEMENT = /^(transform|translate|inset|top|left|right|bottom|margin)/;
const RECENT_MS = 150;
const SAMPLE_MS = 34;

let lastRestyledAt = -Infinity;

function hasInline(element: Element, properties: RegExp): boolean {
  const { style } = element as HTMLElement;
  return element.hasAttribute("style") && !!style && Array.from(style).some((name) => properties.test(name));
}

new MutationObserver((records) => {
  if (records.some(({ target }) => hasInline(target as Element, GEOMETRY))) lastRestyledAt = performance.now();
}).observe(document, { subtree: true, attributeFilter: ["style"] });

function geometryAnimations(element: Element): KeyframeEffect[] {
  const root = element.getRootNode();
  const animations = [...document.getAnimations(), ...root instanceof ShadowRoot ? root.getAnimations() : []];
  return animations
    .filter((animation) => animation.playState === "running" && animation.timeline === document.timeline)
    .map((animation) => animation.effect as KeyframeEffect)
    .filter((effect) =>
      effect.getKeyframes().some(({ offset: _, ...frame }) => Object.keys(frame).some((name) => GEOMETRY.test(name)))
    );
}

function placeOf(element: Element): string {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x, y, width, height].join();
}

export async function isMoving(element: Element): Promise<boolean> {
  const effects = geometryAnimations(element);
  const carries = (effect: KeyframeEffect) =>
    !!effect.target && !effect.pseudoElement && contains(effect.target, element);
  const isUnderWay = (effect: KeyframeEffect) => {
    const { endTime, progress } = effect.getComputedTiming();
    return endTime !== Infinity && progress !== null;
  };
  if (effects.some((effect) => carries(effect) && isUnderWay(effect))) return true;

  const mayMove = effects.length > 0 || performance.now() - lastRestyledAt < RECENT_MS ||
    [...lineage(element)].some((ancestor) => hasInline(ancestor, PLACEMENT));
  if (!mayMove) return false;

  const [before, start] = [placeOf(element), performance.now()];
  for (let frames = 0; frames < 2 || performance.now() - start < SAMPLE_MS; frames++) {
    await nextFrame();
    if (placeOf(element) !== before) return true;
  }
  return false;
}
