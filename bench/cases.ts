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

const READS = 16;
const READ_MIB = 4;
const READING_SPEC = Array.from(
  { length: READS },
  (_, n) => `assert((await read("data/${n}.txt")).length === ${READ_MIB} * 2 ** 20);`,
).join("\n");

/** The script comes on standard input, as from an agent that is still writing it: its end half a second later. */
function streamed(name: string, file: string, ...flags: string[]): Contender {
  const line = `(cat ${file}; sleep 0.5; echo 'await tab.title();') | ${TABSPEC} run - ${flags.join(" ")}`;
  return { name: `tabspec, ${name}`, command: () => ["sh", "-c", line], says: /\b1 passed, 0 failed/ };
}

export function casesFor(browser: string, baseUrl: string): Record<string, Case> {
  const peer = (name: string, file: string, count: number, ...more: string[]): Contender => ({
    name,
    command: (workers = 1) => ["node", file, browser, baseUrl, `${count}`, `${workers}`, ...more],
    choices: count > 1 ? [CORES, CORES + 1] : undefined,
  });
  const floor = (count: number, workload: string, isolation: string) =>
    peer(`Bare protocol, ${count} ${isolation}`, "floor.js", count, workload, isolation);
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
        tabspec("one module, fresh contexts", 40, "module", "--isolation", "fresh"),
        peer("Plain puppeteer", "puppeteer.js", 40),
        floor(40, "form", "reset"),
        floor(40, "form", "fresh"),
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
      contenders: [
        playwright("single", 1),
        tabspec("a script", 1, "script"),
        tabspec("a module", 1, "single"),
        floor(1, "form", "fresh"),
      ],
      roundFactor: 3,
    },
    swagger: {
      title: "20 specs on Swagger UI",
      files: moduleFile("swagger", SWAGGER, 20),
      contenders: [
        playwright("swagger", 20),
        tabspec("one module", 20, "swagger"),
        tabspec("one module, fresh contexts", 20, "swagger", "--isolation", "fresh"),
        floor(20, "swagger", "reset"),
        floor(20, "swagger", "fresh"),
      ],
    },
    scale: {
      title: "Ten times as many",
      files: { ...forms, ...scriptFiles("many", FORM, 400) },
      contenders: [
        tabspec("40 scripts", 40, "scripts"),
        tabspec("400 scripts", 400, "many"),
        ...[40, 400].map((count) => ({ ...floor(count, "form", "reset"), choices: [CORES + 1] })),
      ],
      roundFactor: 1 / 3,
    },
    speculation: {
      title: `One spec that reads ${READS} files of ${READ_MIB} MiB`,
      files: {
        "reads/a.spec.ts": `await tab.goto("/bench/form.html");\n${READING_SPEC}`,
        "reads/b.spec.ts": `await tab.goto("/bench/form.html");\n${
          READING_SPEC.replaceAll('read("data/', 'read("da" + "ta/')
        }`,
        ...Object.fromEntries(
          Array.from({ length: READS }, (_, n) => [`data/${n}.txt`, n.toString(16).repeat(READ_MIB * 2 ** 20)]),
        ),
      },
      contenders: [
        tabspec("nothing early", 1, "reads/a.spec.ts", "--no-speculate"),
        tabspec("the browser early", 1, "reads/b.spec.ts"),
        tabspec("the browser and the reads early", 1, "reads/a.spec.ts"),
        streamed("arriving slowly, nothing early", "reads/a.spec.ts", "--no-speculate"),
        streamed("arriving slowly, the browser early", "reads/b.spec.ts"),
        streamed("arriving slowly, the browser and the reads early", "reads/a.spec.ts"),
      ],
      roundFactor: 5 / 3,
    },
  };
}
