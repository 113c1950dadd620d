/** The shell around the default form, which brings its run through a reload. */
import { fragmentFor, noteShownRun, onShownRun, shownRun } from "./shown_run.ts";

const frame = document.querySelector("iframe")!;
onShownRun(frame, noteShownRun);
frame.src = `page${fragmentFor(shownRun())}`;
addEventListener("hashchange", () => location.reload());
