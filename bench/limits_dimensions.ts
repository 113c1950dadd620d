/** The ways in which a spec can be large. Each is a workspace for any size, and the commands to measure in it. */

export interface Command {
  args: string[];
  stdin?: string;
  exitCode?: number;
}

export interface Dimension {
  unit: string;
  usual: number;
  files(size: number): Record<string, string>;
  /** Run first, and not measured. */
  prepare?: string[][];
  /** By the name of their row. By default, one `run`. */
  commands?: Record<string, Command>;
  /** Whether it also runs on the cmux driver. */
  onCmux?: boolean;
}

export const SECRET = { name: "BENCH_TOKEN", value: "tok-8f3a1c9e7b2d4f60" };
const SPEC = "specs/a.spec.ts";
/** A replay answers every request itself. */
const RECORDED_HOST = "shop.test";
const OPEN = 'await tab.goto("/");';

function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

const spec = (body: string) => ({ [SPEC]: `${OPEN}\n${body}` });
const rows = (count: number) => times(count, (id) => ({ id, name: `Row ${id}`, tags: ["a", "b"] }));
const rowsCode = (count: number) =>
  `Array.from({ length: ${count} }, (_, id) => ({ id, name: "Row " + id, tags: ["a", "b"] }))`;
const script = (lines: number) =>
  spec(times(lines, (i) => `function f${i}(a: number): number { return a + ${i}; }`).join("\n"));
const prose = (kib: number, word: string) =>
  times(kib * 16, (i) => `Line ${i} ${i % 100 ? "" : word}`.padEnd(63, " lorem ipsum")).join("\n");
const fetching = (count: number, url: string) =>
  `await tab.evaluate(async () => { for (let i = 0; i < ${count}; i++) await (await fetch(${url})).text(); });`;

function har(count: number): string {
  const entry = (path: string, mimeType: string, text: string) => ({
    request: { method: "GET", url: `http://${RECORDED_HOST}${path}` },
    response: { status: 200, content: { mimeType, text } },
  });
  const items = times(count, (i) => entry(`/item?n=${i}`, "application/json", JSON.stringify(rows(20))));
  return JSON.stringify({ log: { entries: [entry("/", "text/html", "<title>Home</title>"), ...items] } });
}

export const DIMENSIONS: Record<string, Dimension> = {
  script: {
    unit: "lines",
    usual: 300,
    files: script,
    commands: { "script": { args: ["run"] }, "script on standard input": { args: ["run", "-"], stdin: SPEC } },
  },
  imports: {
    unit: "files",
    usual: 20,
    files: (count) => ({
      ...spec(times(count, (i) => `import { f${i} } from "../lib/${i}.ts"; f${i}();`).join("\n")),
      ...Object.fromEntries(times(count, (i) => [`lib/${i}.ts`, `export const f${i} = (): number => ${i};`])),
    }),
  },
  value: { unit: "rows", usual: 1000, files: (count) => spec(`return ${rowsCode(count)};`) },
  depth: {
    unit: "levels",
    usual: 4,
    files: (depth) =>
      spec(`const nest = (n) => n ? [nest(n - 1)] : 0; return Array.from({ length: 1000 }, () => nest(${depth}));`),
  },
  evaluate: {
    unit: "rows",
    usual: 1000,
    files: (count) => spec(`await tab.evaluate((rows) => rows, ${rowsCode(count)});`),
    onCmux: true,
  },
  params: {
    unit: "params",
    usual: 1000,
    files: (count) => ({
      ...spec("return Object.keys(params).length;"),
      "tabspec.json": JSON.stringify({ site: "site", params: Object.fromEntries(times(count, (i) => [`p${i}`, "v"])) }),
    }),
  },
  read: {
    unit: "rows",
    usual: 1000,
    files: (count) => ({ ...spec('await read.json("rows.json");'), "rows.json": JSON.stringify(rows(count)) }),
  },
  output: {
    unit: "lines",
    usual: 100,
    files: (count) =>
      spec(`for (let i = 0; i < ${count / 2}; i++) { display({ i }); console.log("Line", i); }
        await tab.evaluate(() => { for (let i = 0; i < ${count}; i++) console.log("Line", i); });`),
    onCmux: true,
  },
  steps: {
    unit: "steps",
    usual: 50,
    files: (count) => spec(`for (let i = 0; i < ${count}; i++) await tab.title();`),
    onCmux: true,
  },
  responses: {
    unit: "responses",
    usual: 10,
    files: (count) =>
      spec(`for (let i = 0; i < ${count}; i++) {
        await Promise.all([tab.waitForResponse("n=" + i), tab.evaluate((i) => void fetch("/?n=" + i), i)]);
      }`),
    onCmux: true,
  },
  body: {
    unit: "KiB",
    usual: 200,
    files: (kib) => ({ ...spec(fetching(1, '"/body.txt"')), "site/body.txt": prose(kib, "") }),
    commands: { "body": { args: ["run"] }, "body, recorded": { args: ["run", "--record", "har"] } },
    onCmux: true,
  },
  redaction: {
    unit: "KiB",
    usual: 100,
    files: (kib) => ({
      ...spec('return (await tab.evaluate(async () => (await fetch("/body.txt")).text())).split("\\n");'),
      "site/body.txt": prose(kib, SECRET.value),
    }),
    commands: { "redaction": { args: ["run", "--secret", SECRET.name] } },
  },
  replay: {
    unit: "entries",
    usual: 100,
    files: (count) => ({
      ...spec(fetching(count / 20, '"/item?n=" + i * 20')),
      "tabspec.json": JSON.stringify({ baseUrl: `http://${RECORDED_HOST}` }),
      "all.har": har(count),
    }),
    commands: { "replay": { args: ["run", "--replay", "all.har"] } },
  },
  evidence: {
    unit: "steps",
    usual: 20,
    // Each step comes with a display, 1 KiB of a body, and 20 rows of a value that differ between the runs.
    files: (count) => ({
      ...spec(`for (let i = 0; i < ${count}; i++) display(await read.json("row.json"));
        ${fetching(1, '"/body.txt"')}
        return ${rowsCode(count * 20)}.map((row) => params.side + row.name);`),
      "row.json": JSON.stringify(rows(2)),
      "site/body.txt": prose(count, ""),
    }),
    prepare: ["a", "b"].map((side) => ["run", "--out", side, "--param", `side=${side}`]),
    commands: {
      verify: { args: ["verify", "a"] },
      diff: { args: ["diff", "a", "b"], exitCode: 1 },
      report: { args: ["report", "a"] },
    },
  },
};
