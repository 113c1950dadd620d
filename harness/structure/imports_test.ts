import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "@babel/parser";
import { globSync } from "tinyglobby";

const SOURCE = fileURLToPath(new URL("../../src", import.meta.url));

const DRIVER_PARTS = globSync("drivers/*/descriptor.ts", { cwd: SOURCE }).map(dirname);

/** From the bottom up. A part may import `base`, and the earlier parts that it lists. */
const PARTS = {
  "base": [],
  "install": [],
  "init": [],
  "page": [],
  "tab": ["page"],
  "evidence": ["tab"],
  "network": ["tab", "evidence"],
  ...Object.fromEntries(DRIVER_PARTS.map((part) => [part, ["install", "page", "tab", "network"]])),
  "drivers": ["tab", ...DRIVER_PARTS],
  "cmux_host": ["drivers/headless"],
  "config": ["tab", "evidence", "network", "drivers"],
  "sandbox": ["tab", "config"],
  "sandbox/child": ["page", "sandbox"],
  "calls": ["page", "tab", "evidence", "network", "sandbox"],
  "runner": ["tab", "evidence", "network", "drivers", "config", "sandbox", "calls"],
  "report": ["evidence", "config", "runner"],
  "service": ["page", "tab", "evidence", "config", "sandbox", "calls", "runner", "report"],
  "doctor": ["tab", "drivers"],
  "bench": ["tab", "evidence", "drivers/cmux", "drivers", "cmux_host", "config", "runner", "report"],
  "cli": [
    ...["install", "init", "tab", "evidence", "drivers/cmux", "drivers", "cmux_host"],
    ...["config", "sandbox", "runner", "report", "service", "bench", "doctor"],
  ],
};

/** The only parts that may import these packages. */
const PACKAGE_USERS = {
  "puppeteer-core": ["drivers/headless", "cmux_host"],
  "hono": ["service"],
  "@modelcontextprotocol/sdk": ["service"],
};

const DATA_TABLES = ["puppeteer-core/internal/revisions.js", "puppeteer-core/internal/common/USKeyboardLayout.js"];

function partOf(file) {
  return Object.keys(PARTS).filter((part) => file.startsWith(`${part}/`)).sort((a, b) => b.length - a.length)[0];
}

function importsOf(file) {
  const text = Deno.readTextFileSync(join(SOURCE, file));
  const { body } = parse(text, { sourceType: "module", plugins: ["typescript", "explicitResourceManagement"] }).program;
  const declared = body.filter(({ source }) => source).map(({ source, importKind, exportKind }) => ({
    name: source.value,
    loadsAtOnce: importKind !== "type" && exportKind !== "type",
  }));
  const lazy = [...text.matchAll(/\bimport\("([^"]+)"\)/g)].map(([, name]) => ({ name, loadsAtOnce: false }));
  return [...declared, ...lazy].map(({ name, loadsAtOnce }) => ({
    name,
    loadsAtOnce,
    target: name.startsWith(".") ? join(dirname(file), name) : undefined,
  }));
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
      if (target) return target === "../package.json" || [part, "base", ...PARTS[part]].includes(partOf(target));
      if (DATA_TABLES.includes(name)) return true;
      return Object.entries(PACKAGE_USERS).every(([start, users]) => !name.startsWith(start) || users.includes(part));
    };
    return imports.filter((imported) => !isAllowed(imported)).map(({ name }) => `${file} imports ${name}`);
  });
  assert.deepEqual(wrong, []);
});

Deno.test("no file loads itself by way of others", () => {
  const cycles = [];
  const done = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) return cycles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    if (done.has(file)) return;
    for (const { target, loadsAtOnce } of graph.get(file) ?? []) {
      if (target && loadsAtOnce) visit(target, [...path, file]);
    }
    done.add(file);
  };
  for (const file of files) visit(file, []);
  assert.deepEqual(cycles, []);
});
