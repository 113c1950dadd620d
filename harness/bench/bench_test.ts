import assert from "node:assert/strict";
import { startProxy, success } from "../cmux_driver/proxy.ts";
import { cli } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { assertExit, assertNoStackTrace } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";

/** No test may find the cmux of whoever runs it. */
function bench(project, args, env = {}) {
  return cli(project, ["bench", ...args], {
    env: { CMUX_SOCKET_PATH: `${project.tmp}/none`, CMUX_SOCKET: "", ...env },
  });
}

Deno.test("bench saves samples and a chart, and fails on more round trips than its baseline", async () => {
  using project = createProject();
  const args = ["--backend", "shell", "--operation", "evaluate", "--samples", "2"];
  const first = await bench(project, [...args, "--save", "out/a.json", "--chart", "out/a.svg"]);
  assertExit(first, 0);
  assert.match(first.stdout, /^evaluate +shell +[\d.]+ ms +[\d.]+ ms +2 +1 +█+$/m);
  assert.match(project.read("out/a.svg"), /<text[^>]*>1 round trip<\/text>/);
  const saved = JSON.parse(project.read("out/a.json"));
  assert(saved.format === 1 && saved.hardware.cores > 0 && saved.backends[0].peakMemoryMiB > 0);

  saved.hardware.cpu = "Another CPU";
  saved.timings[0].samples = [{ ms: 1e6, roundTrips: 0 }];
  project.write({ "old.json": saved });
  const second = await bench(project, [...args, "--baseline", "old.json"]);
  assertExit(second, 1);
  assert.match(
    second.stdout,
    /other hardware \(Another CPU.*\nRegression: evaluate on shell: round trips rose from 0 to 1\n1 regression/,
  );
});

Deno.test("bench on a cmux socket", async (t) => {
  using project = createProject();
  await using host = await startCmuxHost(project.tmp);
  const args = ["--backend", "cmux", "--samples", "2", "--json"];

  await t.step("a host is called a host, and a click or a fill takes 2 round trips", async () => {
    const result = await bench(project, [...args, ...host.args, "--operation", "click,fill"]);
    assertExit(result, 0);
    const { backends: [{ id, kind, peakMemoryMiB }], timings } = JSON.parse(result.stdout);
    assert.deepEqual([id, kind, peakMemoryMiB], ["socket-host", "host", null]);
    assert.deepEqual(timings.flatMap(({ samples }) => samples.map(({ roundTrips }) => roundTrips)), [2, 2, 2, 2]);
    assert.match(result.stderr, /At most 2 socket round trips .*: met \(click 2, fill 2\)/);
    assert.match(result.stderr, /socket-host +unknown +a running cmux host, not the cmux app/);
  });

  await t.step("a wrong result is never timed, and an unknown server is not called the app", async () => {
    await using proxy = startProxy(host, {
      async intercept(request, forward) {
        if (request.method === "system.identify") return success(request, {});
        return JSON.parse(JSON.stringify(await forward()).replaceAll("Item 7", "Item X"));
      },
    });
    const result = await bench(project, [...args, "--cmux-socket", proxy.socket, "--operation", "observe-100"]);
    assertExit(result, 1);
    const { backends, timings, failures } = JSON.parse(result.stdout);
    assert.deepEqual([backends[0].kind, timings], ["unidentified", []]);
    assert.match(failures[0].message, /Wrong result: element 7 .*Item X/);
  });
});

Deno.test("bench times the user's specs, and not one that fails", async () => {
  using project = createProject({
    "site/index.html": "<title>Home</title>",
    ...specFiles({
      good: `await tab.goto("/"); assert.equal(await tab.title(), "Home");`,
      bad: `throw new Error("no luck with " + secret("TOKEN"));`,
    }),
  });
  const args = ["specs", "--site", "site", "--secret", "TOKEN", "--backend", "shell", "--samples", "1", "--json"];
  const result = await bench(project, args, { TOKEN: "hunter2-hunter2" });
  assertExit(result, 1);
  const { timings, failures } = JSON.parse(result.stdout);
  assert.deepEqual(timings.map(({ operation, roundTrips }) => [operation, roundTrips > 0]), [[
    "specs/good.spec.ts",
    true,
  ]]);
  assert.match(failures[0].message, /specs\/bad.spec.ts: .*no luck with/);
  assert.doesNotMatch(result.output, /hunter2/);
});

Deno.test("bench refuses bad input by name", async () => {
  using project = createProject({ "later.json": { format: 2 } });
  const cases = [
    [["--backend", "shel"], 2, /Unknown backend "shel"\nNext: Did you mean shell/],
    [["--samples", "0"], 2, /"0" for --samples/],
    [["--site", "."], 2, /Cannot use --site without specs/],
    [["--baseline", "later.json"], 2, /it has format 2/],
    [["--backend", "shell", "--cmux-socket", "x"], 2, /Cannot use --cmux-socket with these backends/],
    [["--backend", "cmux"], 3, /nothing listens/],
    [["--secret", "UNSET", "--secret=TOKEN", "--hunter2-hunter2"], 2, /Unknown flag --(?!hunter2)/],
  ];
  for (const [args, code, message] of cases) {
    const result = await bench(project, args, { TOKEN: "hunter2-hunter2" });
    assertExit(result, code);
    assert.match(result.stderr, message);
    assertNoStackTrace(result.output);
  }
});
