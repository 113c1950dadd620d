/** Walks through a spec's steps, with the page as it was before and after each. */
import type { SpecRecord, StateRef, StepRecord } from "../../../evidence/record.ts";
import type { Side } from "../model.ts";
import { button, el, withAttributes } from "../view/dom.ts";
import { duration } from "../view/labels.ts";
import type { PageViewer } from "../view/spec_card.ts";
import { callText } from "../view/timeline.ts";
import { filmStrip } from "./film_strip.ts";
import type { ViewerHost } from "./host.ts";
import { Picker } from "./picker.ts";
import { Screen, type StandIn } from "./screen.ts";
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

/** The step that failed the spec, which is not one whose error it caught. Else the failure, or the first action. */
function notableStep({ steps, error }: SpecRecord): number {
  const isCause = (step: StepRecord) =>
    error?.line === undefined || (step.file === error.file && step.line === error.line);
  const failed = error
    ? steps.findLastIndex((step) => step.error !== undefined && step.snapshots && isCause(step))
    : -1;
  if (failed >= 0) return failed;
  const first = error?.state ? -1 : steps.findIndex(({ snapshots }) => snapshots);
  return first >= 0 ? first : steps.length;
}

/** The picture that was taken nearest to a moment of a step. @param step None for the moment of failing. */
function pictureNear(
  { error, film = [] }: SpecRecord,
  step: StepRecord | undefined,
  moment: Moment,
): StandIn | undefined {
  if (!step) {
    return error?.screenshot ? { digest: error.screenshot, description: "This is a picture of it" } : undefined;
  }
  const ms = step.startMs + (moment === "after" ? step.durationMs : 0);
  const [frame] = film.toSorted((a, b) => Math.abs(a.atMs - ms) - Math.abs(b.atMs - ms));
  return frame && { digest: frame.digest, description: `This is the film strip at ${duration(frame.atMs)}` };
}

/** @returns Nothing for a spec without states. The moment of failing comes after its last step. */
export function pageViewer(
  side: Side,
  host: ViewerHost,
  { step, onMove }: ViewerOptions = {},
): MovableViewer | undefined {
  const { steps, error, film } = side.spec;
  const isTraced = steps.some(({ snapshots }) => snapshots);
  if (!error?.state && !film?.length && !isTraced) return undefined;
  const last = error?.state ? steps.length : steps.length - 1;
  const within = (index: number) => Math.max(0, Math.min(last, index));
  let at = within(Number.isInteger(step) ? step! : notableStep(side.spec));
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
  const controls = el("div", "chips", moments.map(({ chip }) => chip), screen.zoom, picker.toggle, screen.hint, remark);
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
    const shown = own ?? earlier?.snapshots?.after;
    // Before a traced spec's first action, any picture would be of a later page.
    screen.show(shown, !!own, shown || !isTraced ? pictureNear(side.spec, steps[at], moment) : undefined);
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
