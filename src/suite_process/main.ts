/** A Node process of `tabspec test`. One lists the tests and runs the reporters, and each other is a worker. */
import "./node/polyfills.ts";
import { Buffer } from "node:buffer";
import process from "node:process";
import type { HostMessage } from "../protocol/messages.ts";
import { type FromSuite, ROLE_VARIABLE, type SuiteQuestions, type ToSuite } from "../protocol/suite.ts";
import { listen, send } from "../sandbox/child/channel.ts";
import { takeSupplies } from "../sandbox/child/expect/library.ts";
import { describeFailure, sendFailure } from "../sandbox/child/failure.ts";
import { watchCode } from "./evidence.ts";
import { listTests } from "./listing/mod.ts";
import { toTestError } from "./loading/stacks.ts";
import { Reporting } from "./reporting/mod.ts";
import { SuiteWorker } from "./running/worker.ts";
import { TeamSuite } from "./team_suite.ts";

type Answers = {
  [What in keyof SuiteQuestions]: (
    ...given: Parameters<SuiteQuestions[What]>
  ) => Promise<ReturnType<SuiteQuestions[What]>>;
};

const { exit } = process;
const isWorker = process.env[ROLE_VARIABLE] === "worker";
delete process.env[ROLE_VARIABLE];

let suite: TeamSuite;
let worker: SuiteWorker | undefined;
let reporting: Reporting | undefined;
/** Fails the question that is being answered. */
let refuse: ((error: unknown) => void) | undefined;

function tell({ type, ...fields }: FromSuite): void {
  const encoded = Object.entries(fields).map(([name, value]) => [name, JSON.stringify(value ?? null)]);
  send({ type: type as never }, Object.fromEntries(encoded));
}

const ANSWERS: Answers = {
  open(opening) {
    suite = new TeamSuite(opening);
    takeSupplies({ source: opening.matchers, timeout: 0 });
    if (isWorker && opening.keepsEvidence) watchCode();
    return suite.loadConfig();
  },
  list(selection) {
    Object.assign(process.env, selection.env);
    return listTests(suite, selection);
  },
  load: async (file) => void await suite.loadTests(file),
  async openReporters(isListing) {
    const { config, opening: { configDir } } = suite;
    reporting = await Reporting.open(config, { configDir, isListing, load: (name) => suite.loadNamed(name) });
  },
  closeReporters: () => reporting!.close(),
};

function answer({ id, what, given }: Extract<ToSuite, { type: "ask" }>): void {
  new Promise((resolve, reject) => {
    refuse = reject;
    Promise.try(() => ANSWERS[what](given as never) as Promise<unknown>).then(resolve, reject);
  }).finally(() => refuse = undefined).then(
    (value) => tell({ type: "answer", id, value }),
    (error) => tell({ type: "answer", id, error: describeFailure(error) }),
  );
}

function onUncaught(thrown: unknown): void {
  if (refuse) refuse(thrown);
  else if (isWorker) suite.player.runner.interrupt(thrown);
  else reporting?.take({ type: "error", error: toTestError(thrown) });
}

/** So that output reaches the host in order with all else, and belongs to the right test. */
function passOn(stream: "stdout" | "stderr"): void {
  process[stream].write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    tell({ type: "stdio", stream, text: typeof chunk === "string" ? chunk : Buffer.from(chunk).toString() });
    const done = rest.find((each) => typeof each === "function") as (() => void) | undefined;
    if (done) process.nextTick(done);
    return true;
  };
}

process.on("uncaughtException", onUncaught).on("unhandledRejection", onUncaught);
for (const stream of ["stdout", "stderr"] as const) {
  if (isWorker) passOn(stream);
  // Whoever reads it may have seen enough, and the run goes on.
  else process[stream].on("error", () => {});
}

await listen((told) => {
  const message = told as HostMessage | ToSuite;
  if (message.type === "ask") answer(message);
  else if (message.type === "report") {
    if (message.workers) suite.config.metadata.actualWorkers = message.workers;
    reporting?.take(message.event);
  } else if (message.type === "test") {
    (worker ??= new SuiteWorker(suite)).run(message).catch((error) => sendFailure(error));
  } else suite.player.onMessage(message);
});
exit(0);
