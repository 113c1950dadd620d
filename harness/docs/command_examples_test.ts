import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { cli, TABSPEC } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { blocksIn, examplesIn, GUIDES } from "./pages.ts";
import { FILES, routes, SECRETS } from "./site.ts";

/**
 * These stay running, take minutes, or need a second machine or an earlier step. Their own topics' tests run them, and here only their
 * flags are read.
 */
const FLAGS_ONLY = /tabspec (bench|cmux-host|mcp|serve|show)\b|--connect |--open|--secret PASSWORD/;

const SPECS = {
  "specs/todo.spec.ts": `import { test } from "tabspec";\n\n\n\ntest("opens @smoke", async ({ page }) => {
    await page.goto("/todos.html");
  });`,
};

function commandsIn(code) {
  return code.split("\n").map((line) => line.replace(/\s+(#.*|&)$/, ""))
    .filter((line) => /^(\w+=\S+ )*(npx )?tabspec /.test(line));
}

Deno.test("every command in the docs works", async (t) => {
  await using server = startServer(routes());
  using home = createProject();
  await using host = await startCmuxHost(home.tmp);
  const env = { ...SECRETS, CMUX_SOCKET_PATH: host.socket };
  const shell = (project, line) => {
    const command = line.replace(/(npx )?tabspec /, '"$0" ').replace("http://localhost:3000", server.origin)
      .replace(/\w+=(…|\S+\.sock) /, "");
    return cli(project, [], { env, wrap: () => ["bash", "-c", command, TABSPEC] });
  };

  for (const { place, code } of examplesIn("sh").filter(({ code }) => commandsIn(code).length)) {
    await t.step(place, async () => {
      const isNew = code.includes("tabspec init");
      using project = createProject(isNew ? {} : { ...FILES, ...SPECS, "tabspec.json": { baseUrl: server.origin } });
      if (isNew) Deno.removeSync(project.path("tabspec.json"));
      if (code.includes("tabspec test")) {
        project.write({ "playwright.config.js": `exports.use = { baseURL: "${server.origin}" }` });
      }
      if (code.includes("runs/parity")) {
        assertExit(await shell(project, "tabspec parity --out runs/parity"), 0);
        for (
          const name of ["runs/nightly", "runs/before", "runs/after", ".tabspec/runs/2030-01-01T00-00-00-000Z-0000"]
        ) {
          cpSync(project.path("runs/parity/headless"), project.path(name), { recursive: true });
        }
      }
      for (const line of commandsIn(code)) {
        const result = await shell(project, FLAGS_ONLY.test(line) ? `${line} --help` : line);
        assert.equal(result.code, 0, `${line}\n${result.output}`);
      }
    });
  }
});

Deno.test("the commands that a guide shows without running them have valid flags", async () => {
  const lines = GUIDES.flatMap(blocksIn).flatMap(({ language, code }) => language === "sh" ? commandsIn(code) : []);
  assert.notEqual(lines.length, 0);
  using project = createProject();
  for (const line of new Set(lines)) assertExit(await cli(project, [...line.split(" ").slice(2), "--help"]), 0);
});
