import assert from "node:assert/strict";
import { configWith, report, runOf } from "./testing.ts";

const through = (Class, events, options) =>
  report(configWith(["./ours.ts", options]), events, { load: () => Promise.resolve({ default: Class }) });

/** A reporter class that notes every call. */
function spy(calls, version) {
  return function (options) {
    calls.push(["new", options]);
    return new Proxy({}, {
      get: (_, name) => name === "version" ? version : (...args) => void calls.push([name, ...args]),
    });
  };
}

const step = (title, steps = [], more = {}) => ({
  title,
  category: "test.step",
  startedAt: 1,
  durationMs: 2,
  steps,
  ...more,
});
const early = { type: "error", error: { message: "early" } };

Deno.test("a reporter class gets every hook in order, and nothing before onBegin", async () => {
  const calls = [];
  const attachments = [{ name: "note", contentType: "text/plain", base64: btoa("hi") }];
  const events = runOf({ buys: [{ attachments, steps: [step("outer", [step("inner", [], { attachments: [0] })])] }] });
  events.splice(2, 0, { type: "output", id: "buys", stream: "stdout", text: "said" });
  assert.equal((await through(spy(calls), [early, ...events], { colour: "red" })).status, "passed");
  assert.equal(
    calls.map(([name]) => name).join(" "),
    "new printsToStdio preprocess onBegin onError onTestBegin onStdOut onStepBegin onStepBegin onStepEnd onStepEnd " +
      "onTestEnd onEnd onExit",
  );
  const argumentsOf = (hook) => calls.find(([name]) => name === hook).slice(1);
  assert.equal(argumentsOf("new")[0].colour, "red");
  const [config, suite] = argumentsOf("onBegin");
  const [test, result, inner] = argumentsOf("onStepEnd");
  assert.equal(suite.allTests()[0], test);
  assert.equal(test.parent.project(), config.projects[0]);
  assert.deepEqual(test.titlePath(), ["", "wide", "a.spec.ts", "buys"]);
  assert.deepEqual([inner.titlePath(), inner.duration, result.stdout], [["outer", "inner"], 2, ["said"]]);
  assert.equal(inner.attachments[0], result.attachments[0]);
  assert.equal(String(inner.attachments[0].body), "hi");
});

Deno.test("a v2 reporter is configured first, and a run that never began has an empty suite", async () => {
  const calls = [];
  const { status } = await through(spy(calls, () => "v2"), [early, { type: "end", status: "failed", durationMs: 1 }]);
  assert.deepEqual(calls.slice(2).map(([name]) => name), ["onConfigure", "onError", "onBegin", "onEnd", "onExit"]);
  assert.deepEqual([status, calls[4][1].type, calls[4][1].allTests()], ["failed", "root", []]);
});

Deno.test("onEnd comes after unfinished hooks, and may change the status", async () => {
  class Lenient {
    async onTestEnd() {
      await new Promise((done) => setTimeout(done));
      this.verdict = "passed";
    }
    onEnd = () => Promise.resolve({ status: this.verdict });
  }
  assert.equal((await through(Lenient, runOf({ a: [{ status: "failed" }] }, "failed"))).status, "passed");
});

Deno.test("a reporter that throws or rejects is named once, and fails the run", async () => {
  for (const hook of ["onBegin", "onTestEnd", "onExit"]) {
    for (const fail of [() => assert.fail("disk full"), () => Promise.reject(new Error("disk full"))]) {
      const Broken = class {
        [hook] = fail;
        onEnd = () => ({ status: "passed" });
      };
      const { status, stderr } = await through(Broken, runOf({ a: [{}], b: [{}] }));
      assert.equal(status, "failed");
      assert.equal(stderr.split(`The reporter "./ours.ts" threw in ${hook}()`).length, 2);
      assert.match(stderr, /disk full/);
    }
  }
});

Deno.test("a reporter cannot change which tests run", async () => {
  const Choosy = class {
    preprocess = ({ suite, testRun }) => testRun.exclude(suite);
  };
  const { status, stderr } = await through(Choosy, runOf({ a: [{}] }));
  assert.equal(status, "failed");
  assert.match(stderr, /testRun\.exclude\(\) is not supported/);
});

Deno.test("a stream that is cut off, or names an unknown test, does not pass", async () => {
  const cut = await report(configWith(["list"]), runOf({ a: [{}] }).slice(0, 2));
  assert.equal(cut.status, "interrupted");
  assert.match(cut.stdout, /1 interrupted/);
  const wrong = await report(configWith(["list"]), [...runOf({ a: [{}] }), runOf({ b: [{}] })[1]]);
  assert.equal(wrong.status, "failed");
  assert.match(wrong.stderr, /No planned test has the id "b"/);
});

Deno.test("what cannot be honoured is refused by name", async () => {
  const refused = (reporter, message) =>
    assert.rejects(report(configWith(reporter), []), { name: "UsageError", message });
  await refused(["junit", { suiteName: "x" }], /"junit": its option "suiteName" is not supported/);
  await refused(["json", { outputFile: 1 }], /"outputFile" is not a string/);
  await refused(["perfetto"], /"perfetto": it is not supported/);
  await refused(["./missing.ts"], /Cannot start the reporter ".\/missing.ts"/);
  await assert.rejects(through({}, []), /its default export is not a class/);
});

Deno.test("line is added when no reporter prints, or dot in CI", async () => {
  const events = runOf({ a: [{}] });
  const config = configWith(["html", { open: "never" }], ["blob"], ["null"]);
  assert.match((await report(config, events)).stdout, /^\[1\/1\] /m);
  assert.match((await report(config, events, { env: { CI: "1" } })).stdout, /^·$/m);
  assert.equal(JSON.parse((await report(configWith(["json"]), events)).stdout).stats.expected, 1);
});

Deno.test("a report goes to the FILE variable, or else outputFile, or else the NAME in the DIR", async () => {
  const configDir = Deno.makeTempDirSync();
  try {
    const named = { PLAYWRIGHT_JUNIT_OUTPUT_NAME: "name.xml", PLAYWRIGHT_JUNIT_SUITE_NAME: "shop" };
    const inFolder = { ...named, PLAYWRIGHT_JUNIT_OUTPUT_DIR: `${configDir}/dir` };
    for (
      const [file, env, outputFile] of [
        ["name.xml", named],
        ["dir/name.xml", inFolder],
        ["option.xml", inFolder, "option.xml"],
        ["file.xml", { ...inFolder, PLAYWRIGHT_JUNIT_OUTPUT_FILE: `${configDir}/file.xml` }, "option.xml"],
      ]
    ) {
      await report(configWith(["junit", { outputFile }]), runOf({ a: [{}] }), { configDir, env });
      assert.match(Deno.readTextFileSync(`${configDir}/${file}`), /^<testsuites id="" name="shop" tests="1"/);
    }
  } finally {
    Deno.removeSync(configDir, { recursive: true });
  }
});
