/** The parts of a spec's card that tell of one side. Each gives nothing when it has nothing to say. */
import type { Display, FileRecord, ReadRecord } from "../../../evidence/record.ts";
import type { Side } from "../model.ts";
import { blobView, notice, previewOf, thumbnail } from "./blobs.ts";
import { codeFrameBlock, inlineValue, sourceBlock, textBlock, valueBlock } from "./code.ts";
import { type Child, disclosure, el, paged, withAttributes } from "./dom.ts";
import { byteSize, captioned, dim, facts, tag, type Tone } from "./labels.ts";
import { isUndefined } from "./values.ts";
import { comparisonLine, comparisonView, hasFailed } from "./visual.ts";

const ROWS_AT_ONCE = 50;

const SPECULATION_TONES: Record<ReadRecord["speculation"], Tone> = {
  committed: "good",
  discarded: "warn",
  declined: "plain",
  none: "plain",
};

export function errorSection({ spec: { error }, previews }: Side): Child {
  if (!error) return undefined;
  const { name, message, file, line, column, codeFrame, callers, url, ariaSnapshot, screenshot } = error;
  const [first, ...rest] = message.split("\n");
  const place = [file, line, column].filter((part) => part !== undefined).join(":");
  const headline = el("p", "headline", first!.slice(0, 1000));
  const more = [first!.slice(1000), ...rest].join("\n").replace(/^\n+/, "");
  const words = [
    el("div", "failure", headline, more && textBlock(more)),
    captioned(place ? `${name} at ${place}` : name, codeFrame && codeFrameBlock(codeFrame)),
    facts([["At", !codeFrame && place], ["Called from", callers?.join("\n")], ["Page", url]]),
    ariaSnapshot && disclosure("fold", "Accessibility snapshot", () => textBlock(ariaSnapshot)),
  ];
  const picture = screenshot && blobView(previews, screenshot, "The page at the failure");
  return el("div", "error", el("div", "stack", words), captioned("The page at the failure", picture));
}

/** The comparisons that failed. All of them are in the timeline too. */
export function visualSection({ spec, previews }: Side): Child {
  const failed = (spec.comparisons ?? []).filter((each) => hasFailed(each, spec));
  return failed.length > 0 &&
    paged(
      failed,
      10,
      (each) => el("div", "stack", el("div", "head", comparisonLine(each, spec)), comparisonView(each, previews)),
    );
}

export function annotationsSection({ spec: { annotations = [] } }: Side): Child {
  const lines = annotations.map(({ type, description }) =>
    el("li", "", el("b", "", type), description && `: ${description}`)
  );
  return lines.length > 0 && el("ul", "notes", lines);
}

export function notesSection({ spec: { notes, cacheNote, unrepeatable, unrecorded } }: Side): Child {
  const all = [
    ...notes,
    cacheNote,
    unrepeatable && `Not repeatable: ${unrepeatable}`,
    unrecorded.length > 0 && `Reached in ways that the record may lack: ${unrecorded.join(", ")}`,
  ].filter(Boolean);
  return all.length > 0 && el("ul", "notes", all.map((note) => el("li", "", note)));
}

function displayView(display: Display): HTMLElement {
  if (display.type === "text") return textBlock(display.text);
  if (!/^image\/(png|jpeg|gif|webp)$/.test(display.mimeType)) return notice(`Not shown: ${display.mimeType}`);
  return thumbnail(`data:${display.mimeType};base64,${display.data}`, "Displayed picture");
}

export function outputSection({ spec: { displays, value } }: Side): Child {
  const parts = [
    captioned("Returned", !isUndefined(value) && valueBlock(value)),
    captioned("Displayed", displays.length > 0 && el("div", "displays", paged(displays, ROWS_AT_ONCE, displayView))),
  ];
  return parts.some(Boolean) && parts;
}

export function sourceSection({ spec: { source, error, files }, previews }: Side): Child {
  if (!source) return undefined;
  const preview = previewOf(previews, source.digest);
  if (preview.kind !== "text") return blobView(previews, source.digest, "Source");
  const failedHere = files.some(({ use, path }) => use === "spec" && path === error?.file);
  return [
    sourceBlock(preview.text, failedHere ? error?.line : undefined),
    preview.isCut && notice(`This is the start of ${byteSize(source.size)}.`),
  ];
}

function fileLine({ path, digest, size, folder }: FileRecord, labels: Child, remark?: string): HTMLElement {
  const state = digest === undefined
    ? (folder ? "folder" : "missing")
    : `${byteSize(size ?? 0)} · ${digest.slice(7, 15)}`;
  const aside = withAttributes(el("span", "aside", state), { title: digest });
  return el("div", "head", el("span", "text", path, remark && dim(`  ${remark}`)), labels, aside);
}

export function readsSection({ spec: { reads } }: Side): Child {
  const line = (read: ReadRecord) => {
    const outcome = tag(
      read.speculation === "none" ? "not speculated" : read.speculation,
      SPECULATION_TONES[read.speculation],
    );
    return fileLine(read, [read.unused && tag("unused"), outcome], read.reason);
  };
  return reads.length > 0 && el("div", "files", paged(reads, ROWS_AT_ONCE, line));
}

function describeTab({ tab, reason }: NonNullable<Side["spec"]["isolation"]>): string {
  return reason ? `${tab}, because of the spec before: ${reason}` : tab;
}

export function evidenceSection({ spec }: Side, other?: Side): Child {
  const { digests, viewport, coverage, context: { params, settings } } = spec;
  const digest = (name: keyof typeof digests): [string, Child] => [
    name,
    el("span", other && other.spec.digests[name] !== digests[name] ? "digest unequal" : "digest", digests[name]),
  ];
  const files = [...spec.files, ...spec.writes.map((write) => ({ ...write, use: "saved" }))];
  const setting = (values: typeof params) => Object.keys(values).length > 0 && inlineValue(values, 2000);
  return [
    facts([digest("inputs"), digest("steps"), digest("network")]),
    disclosure(
      "fold",
      ["Files", dim(`${files.length}`)],
      () => el("div", "files", paged(files, ROWS_AT_ONCE, (file) => fileLine(file, tag(file.use)))),
    ),
    disclosure("fold", "Settings", () =>
      facts([
        ["Base URL", spec.baseUrl],
        ["Viewport", viewport && `${viewport.width} × ${viewport.height} at scale ${viewport.deviceScaleFactor}`],
        ["Isolated", spec.isolated !== undefined && (spec.isolated ? "yes" : "no")],
        ["Tab", spec.isolation && describeTab(spec.isolation)],
        ["cmux driven by", spec.cmuxWay && (spec.cmuxWay === "repl" ? "the REPL" : "the methods")],
        ["Coverage", coverage && inlineValue(coverage, 200)],
        ["Params", setting(params)],
        ["Settings", setting(settings)],
      ])),
  ];
}
