/** What is compared. The first contender of each case is the one that the others are measured against. */
import type { Contender } from "./measure.ts";
import { FORM, moduleFile, scriptFiles, SWAGGER } from "./workloads.ts";

export interface Case {
  title: string;
  files: Record<string, string>;
  /** Commands that run once, first. */
  prepare?: string[][];
  contenders: Contender[];
  /** Times the usual number of rounds. Short runs need more, and long ones can do with fewer. */
  roundFactor?: number;
}

const TABSPEC = "node_modules/.bin/tabspec";
const CORES = navigator.hardwareConcurrency;
const WORKER_CHOICES = [...new Set([Math.ceil(CORES / 2), CORES, CORES + 1, 2 * CORES])];

const withWorkers =
  (command: string[]) => (workers?: number) => [...command, ...workers ? ["--workers", `${workers}`] : []];

function playwright(folder: string, count: number, trace = "off"): Contender {
  return {
    name: `Playwright Test, tracing ${trace}`,
    command: withWorkers(["node_modules/.bin/playwright", "test", `${folder}/`, "--trace", trace]),
    choices: count > 1 ? WORKER_CHOICES : undefined,
    says: new RegExp(`\\b${count} passed`),
  };
}

function tabspec(name: string, count: number, ...args: string[]): Contender {
  const cached = args.includes("--cache") ? ` \\(${count} cached` : "";
  return {
    name: `tabspec, ${name}`,
    command: withWorkers([TABSPEC, "run", ...args]),
    says: new RegExp(`\\b${count} passed, 0 failed${cached}`),
  };
}

const READS = 8;
const READING_SPEC = Array.from(
  { length: READS },
  (_, n) => `assert((await read("data/${n}.txt")).length === 2 ** 20);`,
).join("\n");

export function casesFor(browser: string, baseUrl: string): Record<string, Case> {
  const peer = (name: string, file: string): Contender => ({
    name,
    command: (workers) => ["node", file, browser, baseUrl, "40", `${workers}`],
    choices: WORKER_CHOICES,
  });
  const forms = { ...scriptFiles("scripts", FORM, 40), ...moduleFile("module", FORM, 40) };
  return {
    form: {
      title: "40 form specs",
      files: forms,
      prepare: [["--record", "recordings"], ["--replay", "recordings", "--cache"]].map((
        flags,
      ) => [TABSPEC, "run", "scripts", "module", ...flags]),
      contenders: [
        playwright("module", 40),
        tabspec("40 scripts", 40, "scripts"),
        tabspec("one module", 40, "module"),
        tabspec("40 scripts, replayed and cached", 40, "scripts", "--replay", "recordings", "--cache"),
        tabspec("one module, replayed and cached", 40, "module", "--replay", "recordings", "--cache"),
        playwright("module", 40, "on"),
        peer("Plain puppeteer", "puppeteer.js"),
        peer("Bare protocol", "floor.js"),
      ],
    },
    trace: {
      title: "40 form specs, with page states",
      files: forms,
      contenders: [
        { ...playwright("module", 40, "on"), output: "test-results" },
        { ...tabspec("tracing off", 40, "module", "--out", "plain"), output: "plain" },
        { ...tabspec("tracing on", 40, "module", "--trace", "on", "--out", "traced"), output: "traced" },
      ],
    },
    cold: {
      title: "One form spec",
      files: { ...scriptFiles("script", FORM, 1), ...moduleFile("single", FORM, 1) },
      contenders: [playwright("single", 1), tabspec("a script", 1, "script"), tabspec("a module", 1, "single")],
      roundFactor: 3,
    },
    swagger: {
      title: "20 specs on Swagger UI",
      files: moduleFile("swagger", SWAGGER, 20),
      contenders: [playwright("swagger", 20), tabspec("one module", 20, "swagger")],
    },
    scale: {
      title: "Ten times as many",
      files: { ...forms, ...scriptFiles("many", FORM, 400) },
      contenders: [tabspec("40 scripts", 40, "scripts"), tabspec("400 scripts", 400, "many")],
      roundFactor: 1 / 3,
    },
    speculation: {
      title: `One spec that reads ${READS} files of 1 MiB`,
      files: {
        "reads/a.spec.ts": `await tab.goto("/bench/form.html");\n${READING_SPEC}`,
        "reads/b.spec.ts": `await tab.goto("/bench/form.html");\n${
          READING_SPEC.replaceAll('read("data/', 'read("da" + "ta/')
        }`,
        ...Object.fromEntries(Array.from({ length: READS }, (_, n) => [`data/${n}.txt`, `${n}`.repeat(2 ** 20)])),
      },
      contenders: [
        tabspec("nothing early", 1, "reads/a.spec.ts", "--no-speculate"),
        tabspec("the browser early", 1, "reads/b.spec.ts"),
        tabspec("the browser and the reads early", 1, "reads/a.spec.ts"),
      ],
      roundFactor: 5,
    },
  };
}
