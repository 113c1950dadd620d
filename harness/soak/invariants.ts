/** What must hold after a run, whatever was done to it. Each function yields its objections. */
import { assertNoStackTrace } from "../support/expect.ts";
import { markOf } from "./faulted_run.ts";
import { FAULTS } from "./faults.ts";
import { BUTTONS } from "./plan.ts";
import { offlineReceipt, OWN_FLAW } from "./shop.ts";

const EXIT_FOR_STATUS = { passed: 0, failed: 1, interrupted: 130 };
const EXIT_ENVIRONMENT = 3;
const [PASSED_MARK, FAILED_MARK] = ["✓", "✗"];
const UNPROVOKED = "failed, though no fault was near it";

const hasFired = ({ fired }, kind) => fired.some((fault) => fault.kind === kind);
export const recordOf = ({ record }, { id }) => record?.specs.find((spec) => spec.id === id);

function* judgeActions({ name }, visits, hits) {
  const at = (station) => visits.filter((visit) => visit.station === station);
  // A browser may ask again for a page whose connection broke.
  if (at("page").length > 1 && !hits.some(({ kind }) => kind === "connection")) yield "loaded its page twice";
  for (const button of BUTTONS) {
    if (new Set(at(button).map(({ token }) => token)).size > 1) yield `clicked ${button} twice`;
    for (const { note } of at(button)) if (note !== name) yield `typed ${JSON.stringify(note)}`;
  }
}

/** Only the witness can have given the receipts that a live spec logs. */
function didAllItsWork({ name, isOffline }, visits, record) {
  return BUTTONS.every((button, i) => {
    const given = isOffline
      ? [offlineReceipt(name, button)]
      : visits.filter(({ station }) => station === button).map(({ receipt }) => receipt);
    return record ? given.includes(record.displays[i]?.text) : given.length > 0;
  });
}

function* judgeSpec(spec, run) {
  const record = recordOf(run, spec);
  const visits = run.visits.filter(({ name }) => name === spec.name);
  const hits = run.fired.filter(({ reach }) => reach.includes(spec));
  const isShownPassed = markOf(spec, run.stdout) === PASSED_MARK;
  yield* judgeActions(spec, visits, hits);
  if (isShownPassed || record?.status === "passed") {
    if (spec.flaw) yield `passed, though it ${spec.flaw}`;
    if (!didAllItsWork(spec, visits, record)) yield "passed without doing all its work";
  }
  if (!run.record) {
    if (markOf(spec, run.stdout) === FAILED_MARK && !spec.flaw && !hits.length) yield UNPROVOKED;
    return;
  }
  if (!record) return yield "is not in the record";
  if (isShownPassed !== (record.status === "passed")) yield `is ${record.status}, but the list says otherwise`;
  if (record.status === "passed") return;
  if (record.status === "interrupted" && (hasFired(run, "SIGINT") || run.code === EXIT_ENVIRONMENT)) return;
  const message = record.error?.message ?? "";
  const isLimit = ({ kind }) => FAULTS[kind].timesOut && message.includes(FAULTS[kind].timesOut);
  if (record.status === "timedOut" && hits.some(isLimit)) return;
  if (record.status !== "failed") return yield `is ${record.status}: ${message}`;
  if (hits.some(({ kind }) => FAULTS[kind].says.test(message))) return;
  if (spec.flaw && OWN_FLAW.test(message) && didAllItsWork(spec, visits, record)) return;
  yield hits.length
    ? `failed without naming the cause (${hits.map(({ kind }) => kind).join(" or ")}): ${message}`
    : `${UNPROVOKED}: ${message}`;
}

function* judgeExit(run) {
  const { code, signal, record, fired, stderr } = run;
  try {
    assertNoStackTrace(run.output);
  } catch {
    yield `printed a stack trace: ${stderr}`;
  }
  if (/TABSPEC_DEBUG/.test(stderr)) yield `ended with an error that it did not expect: ${stderr}`;
  if (signal) {
    if (!hasFired(run, signal)) yield signal === "SIGKILL" ? "hung" : `was ended by ${signal}`;
  } else if (code === EXIT_ENVIRONMENT) {
    if (!fired.some(({ kind }) => FAULTS[kind].stops?.test(stderr))) yield `gave up without good cause: ${stderr}`;
  } else if (code !== EXIT_FOR_STATUS[record?.status]) {
    yield `exited with ${code}, but its record is ${record?.status ?? "missing"}: ${stderr}`;
  }
}

function* judgeFolder({ record, verification, fired }) {
  if (record) {
    if (verification.code !== 0) yield `does not verify: ${verification.output}`;
  } else if (verification) {
    if (!fired.some(({ kind }) => FAULTS[kind].mayLoseRecord)) yield "has no record";
    if (verification.code !== 1 || !/incomplete/.test(verification.output)) {
      yield `does not say that it is incomplete: ${verification.output}`;
    }
  }
}

/** @param earlier The run that filled the cache, if there was one. */
function* judgeReuse(spec, run, earlier) {
  const record = recordOf(run, spec);
  if (!record?.cached) return;
  if (!earlier || !spec.isOffline) return yield "came from the cache, which cannot have had it";
  const status = recordOf(earlier, spec)?.status ?? "passed";
  if (status !== "passed") yield `came from the cache, though it had been ${status}`;
  const lost = record.responses.find(({ body }) => body?.missing);
  if (lost) yield `came from the cache without the body of ${lost.url}`;
}

export function* judgeRun(run, earlier) {
  for (const objection of judgeExit(run)) yield `The run ${objection}`;
  for (const objection of judgeFolder(run)) yield `The run folder ${objection}`;
  for (const spec of run.specs) {
    for (const objection of [...judgeSpec(spec, run), ...judgeReuse(spec, run, earlier)]) {
      yield `${spec.id} ${objection}`;
    }
  }
}
