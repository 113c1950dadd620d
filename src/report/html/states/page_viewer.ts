/** Walks through a spec's steps, with the page as it was before and after each. */
import type { StateRef } from "../../../evidence/record.ts";
import type { Side } from "../model.ts";
import { button, el, withAttributes } from "../view/dom.ts";
import type { PageViewer } from "../view/spec_card.ts";
import { callText } from "../view/timeline.ts";
import { filmStrip } from "./film_strip.ts";
import type { ViewerHost } from "./host.ts";
import { Picker } from "./picker.ts";
import { Screen } from "./screen.ts";
import { stepPanel } from "./step_panel.ts";

const MOMENTS = { before: "Before", after: "After" };
type Moment = keyof typeof MOMENTS;

export const STEP_KEYS = new Map([["ArrowLeft", -1], ["ArrowRight", 1]]);

export interface ViewerOptions {
  /** Where to start, in place of the failure or the first action. */
  step?: number;
  onMove?(step: number): void;
}

export interface MovableViewer extends PageViewer {
  move(by: number): void;
}

/** @returns Nothing for a spec without states. The moment of failing comes after its last step. */
export function pageViewer(
  side: Side,
  host: ViewerHost,
  { step, onMove }: ViewerOptions = {},
): MovableViewer | undefined {
  const { steps, error, film } = side.spec;
  if (!error?.state && !film?.length && !steps.some(({ snapshots }) => snapshots)) return undefined;
  const last = error?.state ? steps.length : steps.length - 1;
  const failed = error ? steps.findLastIndex((each) => each.error !== undefined && each.snapshots) : -1;
  const notable = failed >= 0 ? failed : error?.state ? last : steps.findIndex(({ snapshots }) => snapshots);
  const within = (index: number) => Math.max(0, Math.min(last, index));
  let at = within(Number.isInteger(step) ? step! : notable);
  let moment: Moment = "after";

  const picker = new Picker(host.loadNamer);
  const screen = new Screen(side, host, (documents) => {
    picker.watch(documents);
    for (const page of documents) page.addEventListener("keydown", onKey);
  });
  const strip = filmStrip(side, goTo);
  const title = withAttributes(el("div", "text"), { "aria-live": "polite" });
  const remark = el("span", "dim small");
  const beside = el("div", "cell beside");
  const moments = (Object.keys(MOMENTS) as Moment[]).map((name) => ({
    name,
    chip: button("chip", MOMENTS[name], () => {
      moment = name;
      showPage();
    }),
  }));
  const arrow = (sign: string, label: string, by: number) =>
    withAttributes(button("chip", sign, () => goTo(at + by)), { "aria-label": label, title: label });
  const controls = el("div", "chips", moments.map(({ chip }) => chip), screen.zoom, picker.toggle, remark);
  const element = withAttributes(
    el(
      "div",
      "stack viewer",
      strip.element,
      el("div", "head", el("div", "chips", arrow("←", "Previous step", -1), arrow("→", "Next step", 1)), title),
      el("div", "panes", el("div", "stack", controls, picker.result, screen.element), beside),
    ),
    { tabindex: "-1" },
  );

  function showPage(): void {
    watcher.disconnect();
    const own: StateRef | undefined = at === steps.length ? error?.state : steps[at]?.snapshots?.[moment];
    const earlier = own ? undefined : steps.slice(0, at).findLast(({ snapshots }) => snapshots);
    remark.textContent = earlier ? `This step has no state. Shown: after step ${earlier.index}.` : "";
    for (const { name, chip } of moments) {
      chip.disabled = !steps[at]?.snapshots;
      chip.ariaPressed = `${!chip.disabled && name === moment}`;
    }
    screen.show(own ?? earlier?.snapshots?.after, !!own);
  }

  function showStep(): void {
    const current = steps[at];
    const words = current ? [el("span", "dim", `${current.index} `), callText(current)] : "At the failure";
    const hasFailed = !current || current.error !== undefined;
    title.replaceChildren(el("span", hasFailed ? "bad" : "", words));
    beside.classList.toggle("failed", hasFailed);
    beside.replaceChildren(stepPanel(side, current));
    strip.mark(current);
  }

  function goTo(index: number): void {
    at = within(index);
    // What has the focus may be about to go.
    if (document.activeElement?.matches(".viewer .panes *")) element.focus({ preventScroll: true });
    showStep();
    showPage();
    onMove?.(at);
  }

  function onKey(event: KeyboardEvent): void {
    const by = STEP_KEYS.get(event.key);
    if (!by || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(at + by);
  }

  // States are loaded only once they are in sight.
  const watcher = new IntersectionObserver((entries) => entries.at(-1)!.isIntersecting && showPage());
  watcher.observe(element);
  element.addEventListener("keydown", onKey);
  showStep();
  const show = (index: number) => {
    goTo(index);
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block: "start" });
  };
  return { element, show, move: (by) => show(at + by) };
}
