import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { dirname, join } from "node:path";
import { zipSync } from "fflate";
import { explain } from "../base/errors.ts";
import { ensureBrowser } from "./ensure_browser.ts";
import { findBrowser } from "./find_browser.ts";

const WORKS = "#!/bin/sh\necho Chromium 1.2.3\n";
const BROKEN = "#!/bin/sh\necho libnss3.so is missing >&2\nexit 127\n";
const SHELL_IN_ZIP = "chrome-headless-shell-linux64/chrome-headless-shell";

/** An empty machine in a folder, with a download server of its own that has nothing until `serve` is set. */
function fakeMachine(traits = {}) {
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tabspec machine " }));
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    machine.requests.push(new URL(request.url).pathname);
    return machine.serve();
  });
  const variables = {
    HOME: join(root, "home"),
    PATH: join(root, "usr/bin"),
    TABSPEC_DOWNLOAD_URL: `http://127.0.0.1:${server.addr.port}/`,
  };
  const machine = {
    os: "linux",
    arch: "x86_64",
    isRoot: false,
    systemFolder: root,
    env: (name) => variables[name],
    ...traits,
    variables,
    requests: [],
    serve: () => new Response("", { status: 404 }),
    add(name, text = WORKS, mode = 0o755) {
      const path = join(root, name);
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.writeTextFileSync(path, text, { mode });
      return path;
    },
    find: (options = {}) => findBrowser({ headed: false, ...options }, machine),
    ensure: (options = {}) => ensureBrowser({ headed: false, say() {}, ...options }, machine),
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      Deno.removeSync(root, { recursive: true });
    },
  };
  return machine;
}

function archive(name, text = WORKS) {
  return zipSync({ [name]: [new TextEncoder().encode(text), { os: 3, attrs: 0o100755 << 16 }] });
}

function refusal(...patterns) {
  return (error) => {
    assert.equal(error.name, "EnvironmentError");
    for (const pattern of patterns) assert.match(explain(error), pattern);
    return true;
  };
}

Deno.test("findBrowser() prefers the shell, but never for a window", async () => {
  await using machine = fakeMachine();
  const full = machine.add("usr/bin/chromium");
  assert.deepEqual(await machine.find(), { path: full, kind: "full" });
  const shell = machine.add("usr/bin/chromium-headless-shell");
  assert.deepEqual(await machine.find(), { path: shell, kind: "shell" });
  assert.deepEqual(await machine.find({ headed: true }), { path: full, kind: "full" });
});

Deno.test("findBrowser() looks behind Debian's wrapper script", async () => {
  await using machine = fakeMachine();
  machine.add("usr/bin/chromium-headless-shell");
  const real = machine.add("usr/lib/chromium/chromium-headless-shell");
  assert.equal((await machine.find()).path, real);
});

Deno.test("findBrowser() takes a path or command first, then TABSPEC_BROWSER", async () => {
  await using machine = fakeMachine();
  machine.add("usr/bin/chromium-headless-shell");
  const command = machine.add("usr/bin/my-browser");
  const shell = machine.variables.TABSPEC_BROWSER = machine.add("elsewhere/headless_shell");
  assert.deepEqual(await machine.find(), { path: shell, kind: "shell" });
  assert.deepEqual(await machine.find({ path: "my-browser" }), { path: command, kind: "full" });
  assert.equal((await machine.find({ path: command })).path, command);
});

Deno.test("findBrowser() says why a named browser will not do, and takes no other", async () => {
  await using machine = fakeMachine();
  const shell = machine.add("usr/bin/chromium-headless-shell");
  const plain = machine.add("Some.app/plain", "", 0o644);
  await assert.rejects(machine.find({ path: `${plain}-not` }), refusal(/no such file/, /--browser/));
  await assert.rejects(machine.find({ path: plain }), refusal(/not executable/));
  await assert.rejects(machine.find({ path: dirname(plain) }), refusal(/Contents\/MacOS/));
  await assert.rejects(machine.find({ path: shell, headed: true }), refusal(/cannot show a window/));
  machine.variables.TABSPEC_BROWSER = "no-such-browser";
  await assert.rejects(machine.find(), refusal(/from TABSPEC_BROWSER: there is no such command/));
});

Deno.test("findBrowser() takes the newest whole build in another tool's cache", async () => {
  await using machine = fakeMachine();
  const playwright = machine.add("home/.cache/ms-playwright/chromium_headless_shell-1200/chrome-linux/headless_shell");
  assert.equal((await machine.find()).path, playwright);
  const builds = "home/.cache/puppeteer/chrome-headless-shell";
  machine.add(`${builds}/linux-99.0.1/${SHELL_IN_ZIP}`);
  const newest = machine.add(`${builds}/linux-140.0.1/${SHELL_IN_ZIP}`);
  machine.add(`${builds}/linux-141.0.1/chrome-headless-shell-linux64/LICENSE`);
  assert.equal((await machine.find()).path, newest);
});

Deno.test("findBrowser() knows the places of macOS", async () => {
  await using machine = fakeMachine({ os: "darwin", arch: "aarch64" });
  const app = machine.add("Applications/Google Chrome.app/Contents/MacOS/Google Chrome");
  assert.deepEqual(await machine.find(), { path: app, kind: "full" });
  const build = "home/Library/Caches/ms-playwright/chromium_headless_shell-1200";
  const shell = machine.add(`${build}/chrome-headless-shell-mac-arm64/chrome-headless-shell`);
  assert.deepEqual(await machine.find(), { path: shell, kind: "shell" });
});

Deno.test("findBrowser() names the command that gets a browser", async () => {
  await using machine = fakeMachine();
  await assert.rejects(machine.find(), refusal(/npx tabspec install\./));
  machine.add("usr/bin/chromium-headless-shell");
  await assert.rejects(machine.find({ headed: true }), refusal(/npx tabspec install --headed/));
});

Deno.test("ensureBrowser() uses a browser that is present", async () => {
  await using machine = fakeMachine();
  const path = machine.add("usr/bin/google-chrome");
  assert.deepEqual(await machine.ensure(), { path, kind: "full", version: "Chromium 1.2.3" });
  assert.deepEqual(machine.requests, []);
});

Deno.test("ensureBrowser() installs Debian's package as root", async () => {
  await using machine = fakeMachine({ isRoot: true });
  const packaged = machine.add("package");
  const path = join(machine.variables.PATH, "chromium-headless-shell");
  const apt = `#!/bin/sh\ncase "$*" in *"install "*chromium-headless-shell*) cp "${packaged}" "${path}";; esac\n`;
  machine.add("usr/bin/apt-get", apt);
  assert.equal((await machine.ensure()).path, path);
  assert.deepEqual(machine.requests, []);
});

Deno.test("ensureBrowser() downloads once when apt fails, and runs find the download", async () => {
  await using machine = fakeMachine({ isRoot: true });
  machine.add("usr/bin/apt-get", "#!/bin/sh\nexit 100\n");
  machine.serve = () => new Response(archive(SHELL_IN_ZIP));
  const { path } = await machine.ensure();
  assert.deepEqual(await machine.find(), { path, kind: "shell" });
  await machine.ensure();
  assert.match(machine.requests.join(), /^\/[\d.]+\/linux64\/chrome-headless-shell-linux64\.zip$/);
});

// Where there is no unzip, yauzl does it, and before 3.4 that never finished a large file under Deno.
Deno.test("ensureBrowser() unpacks a large file whole", async () => {
  await using machine = fakeMachine();
  const text = `${WORKS}exit\n${randomBytes(2_000_000).toString("base64")}`;
  machine.serve = () => new Response(archive(SHELL_IN_ZIP, text));
  assert(Deno.readTextFileSync((await machine.ensure()).path) === text);
});

Deno.test("ensureBrowser() downloads a full browser for a window", async () => {
  await using machine = fakeMachine();
  machine.add("usr/bin/chromium-headless-shell");
  machine.serve = () => new Response(archive("chrome-linux64/chrome"));
  assert.equal((await machine.ensure({ headed: true })).kind, "full");
});

Deno.test("ensureBrowser() replaces a browser that does not start", async () => {
  await using machine = fakeMachine();
  machine.add("usr/bin/chromium-headless-shell", BROKEN);
  machine.serve = () => new Response(archive(SHELL_IN_ZIP));
  const { path } = await machine.ensure();
  Deno.writeTextFileSync(path, BROKEN);
  assert.deepEqual(await machine.ensure(), { path, kind: "shell", version: "Chromium 1.2.3" });
});

for (
  const [name, serve, reason] of [
    ["is refused", () => new Response("", { status: 404 }), /a download: .*404/],
    ["is not an archive", () => new Response("<h1>Blocked</h1>"), /a download: /],
    ["does not start", () => new Response(archive(SHELL_IN_ZIP, BROKEN)), /libnss3\.so is missing/],
  ]
) {
  Deno.test(`ensureBrowser() keeps nothing of a download that ${name}, and says what to do`, async () => {
    await using machine = fakeMachine();
    machine.add("usr/bin/apt-get");
    machine.serve = serve;
    await assert.rejects(machine.ensure(), refusal(reason, /it needs root/, /sudo apt-get install chromium-headless/));
    assert.deepEqual([...Deno.readDirSync(join(machine.variables.HOME, ".cache/tabspec/browsers"))], []);
  });
}

Deno.test("ensureBrowser() gives up on a download that stalls", async () => {
  await using machine = fakeMachine();
  const answer = Promise.withResolvers();
  machine.serve = () => answer.promise;
  try {
    await assert.rejects(machine.ensure({ stallMs: 200 }), refusal(/nothing arrived for 200 ms/));
  } finally {
    answer.resolve(new Response("", { status: 404 }));
  }
});

Deno.test("ensureBrowser() downloads nothing for a processor that has no build", async () => {
  await using machine = fakeMachine({ arch: "aarch64" });
  await assert.rejects(machine.ensure(), refusal(/no build for linux on aarch64/));
  assert.deepEqual(machine.requests, []);
});

Deno.test("ensureBrowser() installs nothing when TABSPEC_BROWSER is wrong", async () => {
  await using machine = fakeMachine();
  machine.variables.TABSPEC_BROWSER = machine.add("chrome", BROKEN);
  await assert.rejects(machine.ensure(), refusal(/TABSPEC_BROWSER.*libnss3/));
  assert.deepEqual(machine.requests, []);
});
