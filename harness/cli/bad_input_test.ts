import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { all, assertExit, assertFailed, assertLike, assertNoStackTrace, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { reserveDeadOrigin } from "../support/server.ts";

const config = (content) => ({ files: { "tabspec.json": content } });

const USAGE_ERRORS = {
  "an unknown command": { argv: ["rnu"], says: all(/rnu/, /run/) },
  "an unknown flag": { args: ["--timout", "5"], says: all(/--timout/, /--timeout/) },
  "a flag without its value": { args: ["--timeout"], says: /--timeout/ },
  "a timeout that is no number": { args: ["--timeout", "soon"], says: all(/--timeout/, /soon/) },
  "zero workers": { args: ["--workers", "0"], says: /--workers/ },
  "a param without =": { args: ["--param", "colour"], says: /--param/ },
  "a malformed --grep": { args: ["--grep", "("], says: /--grep/ },
  "an unknown reporter": { args: ["--reporter", "fancy"], says: all(/fancy/, /json/) },
  "an unknown driver": { args: ["--driver", "lynx"], says: all(/lynx/, /headless/) },
  "a base URL that is none": { args: ["--base-url", "not a url"], says: /--base-url/ },
  "--site with --base-url": { args: ["--site", ".", "--base-url", "http://127.0.0.1"], says: all(/site/, /base/) },
  "a site folder that is missing": { args: ["--site", "absent"], says: /absent/ },
  "an unknown config key": { ...config({ baseURL: "x" }), says: all(/tabspec\.json/, /baseURL/, /baseUrl/) },
  "an unknown permission": { ...config({ permissions: { raed: [] } }), says: all(/raed/, /read/) },
  "a config value of the wrong type": { ...config({ timeout: "long" }), says: all(/tabspec\.json/, /timeout/) },
  "a config that is not JSON": { ...config("{ timeout: "), says: /tabspec\.json/ },
  "a config that is not an object": { ...config("[]"), says: /tabspec\.json/ },
  "a spec path that is missing": { args: ["specs/a.spec.ts", "specs/absent.spec.ts"], says: /absent\.spec\.ts/ },
  "a folder without specs": { args: ["empty"], files: { "empty/notes.txt": "" }, says: all(/empty/, /spec/) },
  "a glob without matches": { args: ["specs/z*.ts"], says: /specs\/z\*\.ts/ },
  "a --grep without matches": { args: ["--grep", "nonesuch"], says: /nonesuch/ },
  "empty standard input": { args: ["-"], stdin: "", says: /standard input|stdin/ },
};

const ENVIRONMENT_ERRORS = {
  "a --browser that is missing": { args: ["--browser", "./absent"], says: all(/absent/, /tabspec install/) },
  "a TABSPEC_BROWSER that is missing": { env: { TABSPEC_BROWSER: "./absent" }, says: /TABSPEC_BROWSER/ },
  "a browser that exits at once": { args: ["--browser", "./broken.sh"], says: /libexample\.so/ },
};

for (const [code, cases] of [[2, USAGE_ERRORS], [3, ENVIRONMENT_ERRORS]]) {
  for (const [name, { args = [], argv = ["run", ...args], files, says, ...options }] of Object.entries(cases)) {
    Deno.test(`${name} exits with ${code} and the cause`, async () => {
      using project = createProject({
        "specs/a.spec.ts": "await tab.title()",
        "broken.sh": "#!/bin/sh\necho 'cannot load libexample.so' >&2\nexit 127\n",
        ...files,
      });
      Deno.chmodSync(project.path("broken.sh"), 0o755);
      const result = await cli(project, argv, options);
      assertExit(result, code);
      assertLike(result.stderr, says, "stderr");
      assertNoStackTrace(result.output);
      assert.deepEqual(project.profiles(), []);
    });
  }
}

Deno.test("a project without specs exits with 2 and says where they go", async () => {
  using project = createProject();
  const result = await cli(project, ["run"]);
  assertExit(result, 2);
  assertLike(result.stderr, all(/specs/, /\.spec\./), "stderr");
});

Deno.test("--help and --version exit with 0", async () => {
  using project = createProject();
  for (
    const [argv, says] of [[["--help"], /run/], [["run", "--help"], /--base-url/], [["--version"], /\d+\.\d+\.\d+/]]
  ) {
    const result = await cli(project, argv);
    assertExit(result, 0);
    assert.match(result.stdout, says);
  }
});

Deno.test("a broken spec fails alone, with its cause and no stack trace", async (t) => {
  using down = await reserveDeadOrigin();
  using project = createProject(specFiles({
    syntax: "const a = 1;\nconst b = ;\n",
    import: `\nimport "./absent.ts";`,
    down: `await tab.goto("/")`,
    thrown: `throw "a bare string"`,
    binary: new Uint8Array([0x89, 0x50, 0x4e, 0x47, 0, 1, 2, 255]),
    fine: "return 1",
  }));
  const run = await runSpecs(project, ["--base-url", down.origin]);
  assertExit(run, 1);
  assertNoStackTrace(run.output);
  await t.step("a syntax error", () => {
    assertFailed(run.spec("syntax"), /unexpected|syntax|parse/i);
    assert.equal(run.spec("syntax").error.line, 2);
    assert.match(run.stdout, /const b = ;/);
  });
  await t.step("a missing import", () => {
    assertFailed(run.spec("import"), /absent\.ts/);
    assert.equal(run.spec("import").error.line, 2);
  });
  await t.step("a server that is down", () => assertFailed(run.spec("down"), all(/refused/i, /Next:/)));
  await t.step("a throw of what is no error", () => assertFailed(run.spec("thrown"), /a bare string/));
  await t.step("a file that is not text", () => assertFailed(run.spec("binary"), /\S/));
  await t.step("the rest still runs", () => assertPassed(run.spec("fine"), 1));
});
