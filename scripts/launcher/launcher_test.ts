import assert from "node:assert/strict";
import { basename, dirname } from "node:path";
import { denoPath } from "../child.js";
import { temporaryFolder } from "../temporary_folder.js";
import { launcherText } from "./launcher_text.js";

const CLI = `
  if (Deno.args[0] === "wait") {
    Deno.addSignalListener("SIGINT", () => Deno.exit(130));
    Deno.addSignalListener("SIGTERM", () => Deno.exit(42));
    setInterval(() => {}, 1000);
  } else Deno.exitCode = 7;
  const { default: dependency } = await import("dependency");
  const launcher = Deno.env.get("TABSPEC_LAUNCHER_PID");
  console.log(JSON.stringify({ args: Deno.args, pid: Deno.pid, launcher, dependency }));
`;

/** A project with tabspec hoisted into it, install scripts skipped, and config files that Deno would choke on. */
function project({ withDeno = true } = {}) {
  const folder = temporaryFolder({
    "deno.json": "{ broken",
    "deno.lock": "{ broken",
    "package.json": "{}",
    "node_modules/.bin/other": "",
    "node_modules/dependency/package.json": '{ "name": "dependency" }',
    "node_modules/dependency/index.js": 'module.exports = "found";',
    "node_modules/tabspec/package.json": '{ "type": "module" }',
    "node_modules/tabspec/dist/cli.js": CLI,
    "node_modules/tabspec/dist/tabspec.js": launcherText(),
  });
  Deno.symlinkSync("../tabspec/dist/tabspec.js", folder.path("node_modules/.bin/tabspec"));

  if (withDeno) {
    folder.write("node_modules/deno/package.json", "{}");
    Deno.mkdirSync(folder.path("node_modules/@deno"));
    Deno.symlinkSync(dirname(denoPath()), folder.path(`node_modules/@deno/${basename(dirname(denoPath()))}`));
  }
  // A PATH that has no Deno, whatever this machine has.
  Deno.mkdirSync(folder.path("bin"));
  for (const command of ["node", "readlink", "uname"]) {
    const { stdout } = new Deno.Command("/bin/sh", { args: ["-c", `command -v ${command}`] }).outputSync();
    Deno.symlinkSync(new TextDecoder().decode(stdout).trim(), folder.path(`bin/${command}`));
  }
  return folder;
}

function start(folder, way, ...args) {
  const command = way === "node" ? "node node_modules/.bin/tabspec" : "node_modules/.bin/tabspec";
  return new Deno.Command("/bin/sh", {
    args: ["-c", `exec ${command} "$@"`, "sh", ...args],
    cwd: folder.root,
    env: { PATH: folder.path("bin") },
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

async function firstReport(child) {
  for await (const chunk of child.stdout) return JSON.parse(new TextDecoder().decode(chunk));
  assert.fail(await child.stderr.text());
}

for (const way of ["sh", "node"]) {
  Deno.test(`the launcher under ${way} passes on arguments and the exit code`, async () => {
    using folder = project();
    const args = ["a b", "", "*", "--help"];
    const child = start(folder, way, ...args);
    const report = await firstReport(child);
    assert.deepEqual([report.args, report.dependency], [args, "found"]);
    // Either Deno is the very process that was started, or it knows which one to watch.
    assert.equal(way === "sh" ? report.pid : Number(report.launcher), child.pid);
    assert.deepEqual([await child.stderr.text(), (await child.status).code], ["", 7]);
  });

  for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 42]]) {
    Deno.test(`the launcher under ${way} lets ${signal} reach Deno`, async () => {
      using folder = project();
      await using child = start(folder, way, "wait");
      await firstReport(child);
      child.kill(signal);
      assert.equal((await child.status).code, code);
    });
  }

  Deno.test(`the launcher under ${way} falls back to Deno on PATH, else says what to do`, async () => {
    using folder = project({ withDeno: false });
    const { code, stderr } = await start(folder, way).output();
    assert.equal(code, 3);
    assert.match(new TextDecoder().decode(stderr), /Deno is neither .* npm install/);
    Deno.symlinkSync(denoPath(), folder.path("bin/deno"));
    assert.equal((await start(folder, way).output()).code, 7);
  });
}
