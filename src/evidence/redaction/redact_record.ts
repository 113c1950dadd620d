/** Redacts a spec's record when it closes, by which time every password that it typed is known. */
import type { Json } from "../../base/value_codec.ts";
import type { SpecRecord, StepRecord } from "../record.ts";
import { fromBinary, toBinary } from "./encodings.ts";
import { hideValue } from "./headers.ts";
import { hideInCodeFrame, hideLiteral, hideSpelling, type TypedTexts } from "./literals.ts";
import type { HiddenPiece } from "./pieces.ts";
import { PASSWORD } from "./placeholders.ts";
import type { Redactor } from "./redactor.ts";

function isFields(value: Json): value is Record<string, Json> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param passwords Texts that are passwords wherever they stand alone. */
function redactValue(value: Json, redactor: Redactor, passwords: Pick<Set<string>, "has">): Json {
  const visit = (part: Json, key = ""): Json => {
    if (typeof part === "string") {
      const isNamed = redactor.passwords.has(part) && redactor.passwords.isFieldName(key);
      return isNamed || passwords.has(part) ? PASSWORD : redactor.text(part);
    }
    if (typeof part === "number") return redactor.text(`${part}`) === `${part}` ? part : redactor.text(`${part}`);
    if (Array.isArray(part)) return part.map((item) => visit(item));
    if (!isFields(part)) return part;
    if (part.$type === "bytes" && typeof part.value === "string") {
      return { ...part, value: redactBase64(part.value, redactor) };
    }
    return Object.fromEntries(
      Object.entries(part).map(([name, item]) =>
        name === "$type" ? [name, item] : [redactor.text(name), visit(item, name)]
      ),
    );
  };
  return visit(value);
}

function redactBase64(base64: string, redactor: Redactor): string {
  let bytes: Uint8Array;
  try {
    bytes = fromBinary(atob(base64));
  } catch {
    return redactor.text(base64);
  }
  const redacted = redactor.requestBody(bytes);
  return redacted === bytes ? base64 : btoa(toBinary(redacted));
}

function hideCookies(value: Json): Json {
  if (Array.isArray(value)) return value.map(hideCookies);
  if (!isFields(value) || !("name" in value && "value" in value)) return value;
  return { ...value, value: hideValue(`${value.value}`) };
}

function hideTypedText(step: StepRecord, text: string): void {
  const at = step.args.findLastIndex((arg) => typeof arg !== "object" && `${arg}` === text);
  if (at >= 0) step.args[at] = PASSWORD;
  // What is typed inside `toPass` belongs to that step, which records the function's source.
  for (const arg of step.args.filter(isFields)) {
    if (arg.$type === "function") arg.value = hideLiteral(`${arg.value}`, text);
  }
}

function inQuotes(text: string, quoted: string, standIn: string): string {
  return text.replaceAll(JSON.stringify(quoted), `"${standIn}"`).replaceAll(`'${quoted}'`, `'${standIn}'`);
}

function hidePiece(record: SpecRecord, step: StepRecord, { given, standIn }: HiddenPiece): void {
  const at = step.args.findLastIndex((arg) => typeof arg !== "object" && `${arg}` === given);
  if (at >= 0) step.args[at] = standIn;
  if (step.log) step.log = step.log.map((line) => inQuotes(line, given, standIn));
  if (step.error === undefined) return;
  step.error = inQuotes(step.error, given, standIn);
  if (record.error) record.error.message = inQuotes(record.error.message, given, standIn);
}

/** Whether a step's result may be the content of a field. */
function readsFields({ about, args }: StepRecord): boolean {
  return about === "fieldValue" || (about === "pageData" && /value|FormData/.test(JSON.stringify(args)));
}

const NONE = new Set<string>();

/** Requests and responses are redacted as they are recorded. */
export function redactRecord(record: SpecRecord, redactor: Redactor, typed: TypedTexts): void {
  // What is typed goes by step number, which means nothing in another attempt.
  for (const attempt of record.attempts ?? []) redactAttempt(attempt, redactor, new Map(), new Map());
  redactAttempt(record, redactor, typed, redactor.pieces.hidden(record.status === "passed"));
}

type HiddenPieces = ReadonlyMap<number, HiddenPiece>;

function redactAttempt(record: SpecRecord, redactor: Redactor, typed: TypedTexts, pieces: HiddenPieces): void {
  if (!redactor.isIdle || typed.size) redactTexts(record, redactor, typed, pieces);
  if (!redactor.byDefault) return;
  for (const step of record.steps) {
    if (step.about === "cookies") {
      Object.assign(step, { args: step.args.map(hideCookies), result: hideCookies(step.result) });
    }
  }
}

function redactTexts(record: SpecRecord, redactor: Redactor, typed: TypedTexts, pieces: HiddenPieces): void {
  // Once the script has read a password back, it may hand it on.
  const readBack = new Set<string>();
  const reading = { has: (text: string) => redactor.passwords.has(text) && !!readBack.add(text) };
  const firstTyped = [...typed.keys(), ...pieces.keys()].reduce((a, b) => Math.min(a, b), Infinity);
  const quoted = (text: string, password: string) => inQuotes(text, password, PASSWORD);
  const prose = (text: string) => readBack.has(text) ? PASSWORD : redactor.prose([...readBack].reduce(quoted, text));
  const edit = <Key extends string>(
    holder: { [key in Key]?: string } | undefined,
    keys: Key[],
    change: (text: string) => string = prose,
  ) => keys.forEach((key) => holder?.[key] !== undefined && (holder[key] = change(holder[key])));
  const text = (each: string) => redactor.text(each);
  const url = (each: string) => redactor.text(redactor.requestUrl(each));

  for (const step of record.steps) {
    const typedText = typed.get(step.index);
    if (typedText) {
      hideTypedText(step, typedText);
      // The log and the error may quote the text.
      if (step.log) step.log = step.log.map((line) => quoted(line, typedText));
      if (step.error !== undefined) {
        edit(step, ["error"], (each) => quoted(each, typedText));
        edit(record.error, ["message"], (each) => quoted(each, typedText));
      }
    }
    const piece = pieces.get(step.index);
    if (piece) hidePiece(record, step, piece);
    const isReading = step.index > firstTyped && readsFields(step);
    const comparesValue = step.index > firstTyped && step.about === "fieldValue" && step.effect === "asserts";
    // Its error quotes what the field held.
    if (comparesValue && step.error !== undefined) readBack.add(redactor.passwords.latest ?? PASSWORD);
    step.args = step.args.map((arg) => redactValue(arg, redactor, comparesValue ? reading : NONE));
    step.result = redactValue(step.result, redactor, isReading ? reading : NONE);
    if (step.about === "observation") hideRevealed(step.result, redactor);
    edit(step, ["on"], text);
    edit(step, ["error"]);
    if (step.log) step.log = step.log.map(prose);
    if (step.within) step.within = step.within.map(prose);
  }
  record.value = redactValue(record.value, redactor, readBack);
  hideRevealed(record.value, redactor);
  for (const display of record.displays) {
    if (display.type === "text") edit(display, ["text"]);
    else Object.assign(display, { data: redactBase64(display.data, redactor), mimeType: text(display.mimeType) });
  }
  hideInCodeFrame(record, typed);
  edit(record.error, ["codeFrame"], (code) => hideSpelling(code, pieces.values()));
  edit(record.error, ["name", "message", "codeFrame", "ariaSnapshot"]);
  edit(record.error, ["url"], url);
  for (const line of record.console) edit(line, ["text"]);
  for (const error of record.pageErrors) edit(error, ["message", "stack"]);
  for (const dialog of record.dialogs) edit(dialog, ["message", "promptText"]);
  for (const download of record.downloads) edit(download, ["url", "filename"], text);
  const { events = [], loading } = record.meanwhile ?? {};
  for (const event of events) edit(event, ["type", "text", "outcome", "promptText"]);
  for (const request of loading?.requests ?? []) edit(request, ["method"], text);
  for (const place of [record.meanwhile, ...events, ...loading?.requests ?? []]) edit(place, ["url"], url);
  for (const shot of record.screenshots) edit(shot, ["saved"], text);
  for (const comparison of record.comparisons ?? []) edit(comparison, ["name", "baseline"], text);
  for (const read of record.reads) edit(read, ["reason"]);
  for (const annotation of record.annotations ?? []) edit(annotation, ["type", "description"]);
  if (record.tags) record.tags = record.tags.map(text);
  record.notes = record.notes.map(prose);
  record.unrecorded = record.unrecorded.map(url);
  edit(record, ["unrepeatable"]);
  redactInputs(record, redactor);
}

/** A page's "show password" button makes a text field of it, whose value `observe` lists. */
function hideRevealed(observation: Json, redactor: Redactor): void {
  if (!isFields(observation) || !Array.isArray(observation.elements)) return;
  for (const element of observation.elements.filter(isFields)) {
    if (typeof element.value === "string" && redactor.passwords.has(element.value)) element.value = PASSWORD;
  }
}

function redactInputs(record: SpecRecord, redactor: Redactor): void {
  const { params, settings, placeholders } = record.context;
  record.context = {
    ...record.context,
    params: redactValue(params, redactor, NONE) as typeof params,
    settings: JSON.parse(redactor.withoutSecrets(JSON.stringify(settings))),
    placeholders: Object.fromEntries(
      Object.entries(placeholders).map(([text, name]) => [redactor.withoutSecrets(text), name]),
    ),
  };
  record.baseUrl &&= redactor.withoutSecrets(record.baseUrl);
  // The names of a spec and its imports are the user's own, and are needed to find them again.
  const chosen = record.files.filter(({ use }) => use !== "spec" && use !== "import");
  for (const file of [...chosen, ...record.reads, ...record.writes]) {
    const path = redactor.withoutSecrets(file.path);
    if (path !== file.path) record.unrepeatable ??= "the name of a file that it used holds a secret";
    file.path = path;
  }
}
