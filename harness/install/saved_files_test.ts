import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { digestOf } from "../support/run_folder.ts";

const json = (value) => JSON.stringify(value, null, 2);
const ORIGIN = "http://127.0.0.1:4173";

const SCRIPT = `import { town } from "town";
const data = [await read("data/names.txt"), await read.json("data/user.json")];
await tab.goto("/");
const title = await tab.evaluate(() => {
  return document.title;
});
return [town, params.word, title, ...data];
`;

const FILES = {
  "tabspec.json": `{\n  // Café\n  "baseUrl": "${ORIGIN}",\n  "replay": "har",\n  "params": { "word": "été", },\n}\n`,
  "deno.json": `{\n  // Café\n  "imports": { "town": "./lib/town.ts", },\n}\n`,
  "lib/town.ts":
    `export const town: string = \`Köln\nam Rhein\`;\n\nexport function fail() {\n  throw new Error("é");\n}\n`,
  "data/names.txt": "Zoë\nJosé\n",
  "data/user.json": json({ name: "Zoë" }),
  "data/state.json": json({
    cookies: [],
    origins: [{ origin: ORIGIN, localStorage: [{ name: "who", value: "Zoë" }] }],
  }),
  "har/site.har": json({
    log: {
      version: "1.2",
      entries: [{
        request: { method: "GET", url: `${ORIGIN}/`, headers: [] },
        response: {
          status: 200,
          headers: [{ name: "Content-Type", value: "text/html; charset=utf-8" }],
          content: { mimeType: "text/html", text: "<title>Début</title>" },
        },
      }],
    },
  }),
  "specs/script.spec.ts": SCRIPT,
  "specs/throws.spec.ts": `import { fail } from "town";\n\nfail();\n`,
  "specs/unparsed.spec.ts": `// Café\n\nconst é = ;\n`,
  "specs/module.spec.ts": `import { expect, test } from "tabspec";
test.use({ storageState: "data/state.json" });
test("state", async ({ page }) => {
  await page.goto("/");
  expect(await page.evaluate(() => localStorage.who)).toBe("Zoë");
});
`,
};

const crlf = (text) => text.replaceAll("\n", "\r\n");
const FORMS = {
  "UTF-8 with a BOM and CRLF": (text) => Buffer.from(`\ufeff${crlf(text)}`),
  "UTF-16 as PowerShell saves it": (text) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le"),
  "big-endian UTF-16 without a BOM": (text) => Buffer.from(text, "utf16le").swap16(),
};

async function runSavedAs(save) {
  using project = createProject(Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, save(text)])));
  const run = await runSpecs(project, ["specs", "-"], { stdin: save(SCRIPT) });
  const outcomes = run.record.specs.map(({ id, status, value, error, digests, reads }) => {
    const { message, file, line, column, codeFrame } = error ?? {};
    return [id, status, value, message, file, line, column, codeFrame, digests.steps, reads.map(({ path }) => path)];
  });
  return { run, outcomes };
}

Deno.test("files give the same results however they were saved", async (t) => {
  const clean = await runSavedAs((text) => text);
  for (const id of ["script", "<stdin>"]) {
    assertPassed(clean.run.spec(id), ["Köln\nam Rhein", "été", "Début", "Zoë\nJosé\n", { name: "Zoë" }]);
  }
  assertPassed(clean.run.spec("specs/module.spec.ts > state"));
  assert.deepEqual(["throws", "unparsed"].map((name) => clean.run.spec(name).error.line), [5, 3]);

  for (const [name, save] of Object.entries(FORMS)) {
    await t.step(name, async () => {
      const { run, outcomes } = await runSavedAs(save);
      assert.deepEqual(outcomes, clean.outcomes);
      const { reads, digests } = run.spec("script");
      assert.equal(reads.find(({ path }) => path === "data/names.txt").digest, digestOf(save(FILES["data/names.txt"])));
      assert.notEqual(digests.inputs, clean.run.spec("script").digests.inputs);
    });
  }
});

Deno.test("a file in a legacy encoding is refused at its line, never misread", async () => {
  const legacy = (text) => Buffer.from(text, "latin1");
  using project = createProject({
    "town.ts": legacy(`\nexport default "Köln";`),
    "town.txt": legacy("\nKöln"),
    "specs/own.spec.ts": legacy(`\nreturn "Köln";`),
    "specs/imports.spec.ts": `import town from "../town.ts"; return town;`,
    "specs/reads.spec.ts": `return await read("town.txt");`,
  });
  const run = await runSpecs(project);
  for (const [name, file] of [["own", "own.spec.ts"], ["imports", "town.ts"], ["reads", 'town.txt"']]) {
    assertFailed(run.spec(name), new RegExp(`${file}: line 2 is neither UTF-8 nor UTF-16`));
  }
  project.write({ "tabspec.json": legacy(`{\n"params": { "town": "Köln" } }`) });
  const result = await cli(project, ["run"]);
  assertExit(result, 2);
  assert.match(result.stderr, /tabspec.json: line 2 is neither UTF-8 nor UTF-16\nNext: Save the file as UTF-8/);
});
