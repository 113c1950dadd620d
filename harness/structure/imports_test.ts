import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "@babel/parser";
import { globSync } from "tinyglobby";

const SOURCE = fileURLToPath(new URL("../../src", import.meta.url));

const DRIVER_PARTS = globSync("drivers/*/descriptor.ts", { cwd: SOURCE }).map(dirname);

/** From the bottom up. A part may import `base`, `protocol`, and the earlier parts that it lists. */
const PARTS = {
  "base": [],
  "protocol": [],
  "install": [],
  "init": [],
  "page": [],
  "tab": ["page"],
  "browser": ["tab"],
  "evidence": ["tab"],
  "network": ["tab", "browser", "evidence"],
  ...Object.fromEntries(DRIVER_PARTS.map((part) => [part, ["install", "page", "tab", "network"]])),
  "drivers": ["tab", ...DRIVER_PARTS],
  "cmux_host": ["drivers/headless"],
  "config": ["tab", "evidence", "network", "drivers"],
  "bundle": ["config"],
  "sandbox": ["config"],
  "sandbox/child": ["page"],
  "sandbox/child/script": ["sandbox/child"],
  "sandbox/child/playwright": ["page", "sandbox/child", "sandbox/child/script"],
  "sandbox/child/main.ts": ["sandbox/child", "sandbox/child/script", "sandbox/child/playwright"],
  "suite_process/reporting": [],
  "suite_process": ["sandbox/child", "sandbox/child/playwright", "suite_process/reporting"],
  "calls/core": ["page", "tab", "browser", "evidence", "network"],
  "calls/expect": ["page", "tab", "evidence", "calls/core"],
  "calls/playwright": ["page", "tab", "browser", "evidence", "network", "calls/core", "calls/expect"],
  "drivers/headless/devices.ts": [],
  "calls/script": [
    ...["page", "tab", "browser", "drivers/headless/devices.ts"],
    ...["calls/core", "calls/expect", "calls/playwright"],
  ],
  "calls": ["calls/core", "calls/expect", "calls/script", "calls/playwright"],
  "spec": [
    ...["tab", "browser", "evidence", "network", "drivers/headless/devices.ts"],
    ...["config", "bundle", "sandbox", "calls/core", "calls"],
  ],
  "runner": ["tab", "evidence", "network", "drivers", "config", "bundle", "calls/core", "spec"],
  "report": ["evidence", "config", "runner"],
  "suite": [
    ...["install", "tab", "evidence", "network", "drivers", "drivers/headless/devices.ts"],
    ...["config", "bundle", "sandbox", "calls", "spec", "runner", "report"],
  ],
  "service": ["page", "tab", "evidence", "config", "bundle", "calls/core", "runner", "report"],
  "doctor": ["tab", "browser", "drivers/cmux", "drivers"],
  "bench": ["tab", "browser", "evidence", "drivers/cmux", "drivers", "cmux_host", "config", "runner", "report"],
  "cli": [
    ...["install", "init", "tab", "evidence", "drivers/cmux", "drivers/headless", "drivers", "cmux_host"],
    ...["config", "bundle", "sandbox", "runner", "report", "suite", "service", "bench", "doctor"],
  ],
};

/** The only parts that may import these packages. */
const PACKAGE_USERS = {
  "puppeteer-core": ["drivers/headless", "drivers/headless/devices.ts", "cmux_host"],
  "hono": ["service"],
  "@modelcontextprotocol/sdk": ["service"],
};

function partOf(file) {
  return Object.keys(PARTS).filter((part) => `${file}/`.startsWith(`${part}/`)).sort((a, b) => b.length - a.length)[0];
}

/** Every module that `text` names: for values or for types, at once or later. */
function specifiersIn(text) {
  const names = [];
  const visit = (node) => {
    if (typeof node !== "object" || node === null) return;
    const named = node.type === "TSImportType" ? node.argument : node.source;
    if (named?.type === "StringLiteral") names.push(named.value);
    Object.values(node).forEach(visit);
  };
  const plugins = ["typescript", "explicitResourceManagement"];
  visit(parse(text, { sourceType: "module", createImportExpressions: true, plugins }).program);
  return names;
}

function importsOf(file, text = Deno.readTextFileSync(join(SOURCE, file))) {
  return specifiersIn(text).map((name) => ({
    name,
    target: name.startsWith(".") ? join(dirname(file), name) : undefined,
  }));
}

/** At least one circle from each tangle of files. */
function circlesIn(graph) {
  const circles = new Set();
  const done = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) return circles.add([...path.slice(path.indexOf(file)), file].join(" > "));
    if (done.has(file)) return;
    for (const { target } of graph.get(file) ?? []) if (target) visit(target, [...path, file]);
    done.add(file);
  };
  for (const file of graph.keys()) visit(file, []);
  return [...circles];
}

const files = globSync("**/*.{ts,js}", { cwd: SOURCE, ignore: "**/*_test.ts" });
const graph = new Map(files.map((file) => [file, importsOf(file)]));

Deno.test("the parts of src/ are listed from the bottom up, and cover it", () => {
  const order = Object.keys(PARTS);
  for (const [part, used] of Object.entries(PARTS)) {
    assert.deepEqual(used.filter((other) => !order.slice(0, order.indexOf(part)).includes(other)), [], part);
  }
  assert.deepEqual(new Set(files.map(partOf)), new Set(order));
});

Deno.test("imports flow one way", () => {
  const wrong = [...graph].flatMap(([file, imports]) => {
    const part = partOf(file);
    const isAllowed = ({ name, target }) => {
      if (target) {
        return target === "../package.json" || [part, "base", "protocol", ...PARTS[part]].includes(partOf(target));
      }
      return Object.entries(PACKAGE_USERS).every(([start, users]) => !name.startsWith(start) || users.includes(part));
    };
    return imports.filter((imported) => !isAllowed(imported)).map(({ name }) => `${file} imports ${name}`);
  });
  assert.deepEqual(wrong, []);
});

Deno.test("no file reaches itself through its imports, types and lazy ones included", () => {
  assert.deepEqual(circlesIn(graph), []);
});

Deno.test("a circle is found whichever kind of import closes it", () => {
  const circlesWith = (text) =>
    circlesIn(new Map([["a.ts", importsOf("a.ts", 'import "./in/b.ts";')], ["in/b.ts", importsOf("in/b.ts", text)]]));
  for (
    const text of [
      'import { a } from "../a.ts";',
      'import type { A } from "../a.ts";',
      'import { type A } from "../a.ts";',
      'export type { A } from "../a.ts";',
      'export * from "../a.ts";',
      'export const load = async () => (await import(\n"../a.ts"\n)).a;',
      'let a: typeof import("../a.ts");',
    ]
  ) assert.deepEqual(circlesWith(text), ["a.ts > in/b.ts > a.ts"], text);
  assert.deepEqual(circlesWith(`// import("../a.ts")\nconst advice = 'import("../a.ts")';`), []);
});

// `deno check` refuses the rest: puppeteer's own types leave out what is marked internal.
Deno.test("nothing uses puppeteer's internals", () => {
  const offences = globSync("{src,harness,bench}/**/*.{ts,js}", { cwd: dirname(SOURCE) }).flatMap((file) => {
    const text = Deno.readTextFileSync(join(SOURCE, "..", file));
    const deepImports = text.match(/(puppeteer-core|@puppeteer\/browsers)\/\w[^"'`\s]*/g) ?? [];
    const mayHoldItsObjects = /^src\/(drivers\/headless|cmux_host\/chromium)\/|puppeteer\.js$/.test(file) ||
      /from "@?puppeteer/.test(text);
    const hiddenMembers = mayHoldItsObjects && text.match(/(\.|\[")_[a-z]\w*/gi) || [];
    return [...deepImports, ...hiddenMembers].map((use) => `${file} uses ${use}`);
  });
  assert.deepEqual(offences, []);
});
