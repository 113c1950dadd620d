import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { root as CHECKOUT } from "../../scripts/child.js";
import { hasDependencies } from "../../scripts/dependencies.js";
import { assertExit } from "../support/expect.ts";
import { writeFiles } from "../support/project.ts";
import { commitCheckout, shellIn, unprivilegedShellIn } from "./stranger.ts";

const INSTALL = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"];
const TABSPEC = ["npx", "--no-install", "tabspec"];

const FILES = {
  "package.json": { private: true },
  // Beside init's spec, this one needs the native libraries, and an import.
  "specs/second.spec.ts": `import { title } from "./título.ts";
    await tab.goto("data:text/html,<title>" + title + "</title><p>Words");
    await tab.screenshot();
    return await tab.title();`,
  "specs/título.ts": `export const title: string = "Second";`,
  "embed.ts": `import { run } from "tabspec/runner";
    const { record } = await run({ paths: ["specs/second.spec.ts"], config: { browserSandbox: !Deno.args.length } });
    console.log(record.status, record.specs[0].value);`,
};

/**
 * The versions that the checkout has locked, for npm to prefer. So they come from its cache, and a new release of a
 * library cannot fail this test. What tabspec does not ask for is still left out.
 */
async function preferredVersions() {
  const { packages } = JSON.parse(Deno.readTextFileSync(join(CHECKOUT, "package-lock.json")));
  const registry = (await shellIn(CHECKOUT).must("npm", "config", "get", "registry")).stdout.trim().replace(/\/$/, "");
  const needed = Object.entries(packages).filter(([path, { dev }]) => path && !dev).map(([path, entry]) => {
    const name = entry.name ?? path.split("node_modules/").at(-1);
    // Without its address, npm would read the list of all the package's releases.
    return [path, { ...entry, resolved: `${registry}/${name}/-/${basename(name)}-${entry.version}.tgz` }];
  });
  return { lockfileVersion: 3, packages: { "": {}, ...Object.fromEntries(needed) } };
}

async function install(top, name, args, env) {
  const home = join(top, name);
  const project = join(home, "mes données", "projet d'été");
  writeFiles(project, { ...FILES, "package-lock.json": await preferredVersions() });
  await shellIn(project, { env }).must(...INSTALL, ...args);
  return { project, shell: await unprivilegedShellIn(project, home) };
}

/** The flags that Chromium needs here. Where it cannot have its sandbox, tabspec must be the one to say so. */
async function runFirstTime(shell) {
  await shell.must(...TABSPEC, "init");
  let flags = [];
  let result = await shell.run(...TABSPEC, "run");
  if (result.code === 3) {
    assert.match(result.stderr, /does not let Chromium use its sandbox. Pass --no-browser-sandbox/);
    result = await shell.run(...TABSPEC, "run", ...flags = ["--no-browser-sandbox"]);
  }
  assertExit(result, 0);
  assert.match(result.stdout, /2 passed/);
  return flags;
}

async function useLibrary(shell, flags) {
  const deno = ["npx", "--no-install", "deno"];
  assert.equal((await shell.must(...deno, "run", "--allow-all", "embed.ts", ...flags)).stdout, "passed Second\n");
}

async function useCmuxHost(shell, flags) {
  const host = shell.start("node_modules/.bin/tabspec", "cmux-host", "--socket", "../../cmux.sock", ...flags);
  const errors = host.stderr.text();
  let said = "";
  for await (const text of host.stdout.pipeThrough(new TextDecoderStream())) if ((said += text).includes("\n")) break;
  if (!said.startsWith("listening on")) assert.fail(await errors);
  try {
    const run = await shell.must(...TABSPEC, "run", "--driver", "cmux", "--cmux-socket", "../../cmux.sock");
    assert.match(run.stdout, /2 passed/);
  } finally {
    host.kill("SIGTERM");
    await errors;
  }
  assert.equal((await host.status).code, 0);
}

Deno.test("a user who is not root can use tabspec, in a path with spaces and accents", async (t) => {
  await using owned = new AsyncDisposableStack();
  const top = owned.adopt(
    Deno.makeTempDirSync({ prefix: "harness-" }),
    (path) => Deno.remove(path, { recursive: true }),
  );
  Deno.chmodSync(top, 0o755);
  const repository = join(top, "repository");
  const commit = await commitCheckout(repository);

  const url = `git+${pathToFileURL(repository)}`;
  // npm would first install all our dev dependencies into its clone, for a script that it then does not run.
  const spareThat = { _PACOTE_NO_PREPARE_: `${url}#${commit}` };
  // Beside the first step, to save time. The second hears of a failure.
  const fromGit = install(top, "cloned", ["--ignore-scripts", url], spareThat);
  fromGit.catch(() => {});

  await t.step("installed from npm pack", async () => {
    // Otherwise packing would install them, through the link, into the checkout.
    assert(hasDependencies(CHECKOUT), "node_modules is out of date: run npm ci");
    Deno.symlinkSync(join(CHECKOUT, "node_modules"), join(repository, "node_modules"));
    const tarball = (await shellIn(repository).must("npm", "pack", "--silent")).stdout.trim();
    const { project, shell } = await install(top, "packed", [join(repository, tarball)]);
    const shipped = (name) => Deno.readTextFileSync(join(project, "node_modules/tabspec", name));
    assert.match(shipped("LICENSE"), /^MIT License/);
    assert.match(shipped("dist/NOTICES.txt"), /^puppeteer-core [\d.]+ \(Apache-2.0\)[^]*^zod .*\n\nMIT License/m);
    assert.match(shipped("dist/NOTICES.txt"), /^mitt, as puppeteer-core carries it\n\nMIT License/m);

    const flags = await runFirstTime(shell);
    const [, schema] = /"\$schema": "(.+)"/.exec(Deno.readTextFileSync(join(project, "tabspec.json")));
    assert(JSON.parse(Deno.readTextFileSync(join(project, schema))).properties.baseUrl.description);
    await useLibrary(shell, flags);
    await useCmuxHost(shell, flags);
  });

  await t.step("installed from git with --ignore-scripts, it builds itself on first use", async () => {
    const { shell } = await fromGit;
    await useLibrary(shell, await runFirstTime(shell));
  });
});

Deno.test("tabspec/runner passes on every name of the library", async () => {
  const names = async (path) => Object.keys(await import(pathToFileURL(join(CHECKOUT, path)).href));
  assert.deepEqual(await names("bin/runner.js"), await names("dist/runner.js"));
});
