import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { identify } from "../base/digest.ts";
import { stopBundler } from "./holding.ts";
import { bundleTest, evaluate, placeOf, Project, SPEC } from "./testing.ts";

type Reply = string | Uint8Array<ArrayBuffer> | (() => Response | Promise<Response>);

function serve() {
  const routes: Record<string, Reply> = {};
  const requests: string[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const path = decodeURIComponent(new URL(request.url).pathname);
    requests.push(path);
    const reply = routes[path];
    return typeof reply === "function" ? reply() : new Response(reply, { status: reply === undefined ? 404 : 200 });
  });
  const host = `127.0.0.1:${server.addr.port}`;
  return { routes, requests, host, url: `http://${host}`, [Symbol.asyncDispose]: () => server.shutdown() };
}

/** Points Deno at a registry of the test's, and at an empty cache. */
function useRegistry(url: string, project: Project): Disposable {
  const values = {
    JSR_URL: `${url}/`,
    NPM_CONFIG_REGISTRY: `${url}/`,
    npm_config_registry: `${url}/`,
    DENO_DIR: join(project.top, "cache"),
    HOME: project.top,
    NO_PROXY: "127.0.0.1",
  };
  const undo = new DisposableStack();
  for (const [name, value] of Object.entries(values)) {
    const before = Deno.env.get(name);
    undo.defer(() => before === undefined ? Deno.env.delete(name) : Deno.env.set(name, before));
    Deno.env.set(name, value);
  }
  return undo;
}

function publishToJsr(server: ReturnType<typeof serve>, name: string, files: Record<string, string>) {
  const manifest: Record<string, object> = {};
  const exports: Record<string, string> = {};
  for (const [file, text] of Object.entries(files)) {
    const { digest, size } = identify(new TextEncoder().encode(text));
    manifest[`/${file}`] = { size, checksum: digest.replace(":", "-") };
    exports[file === "mod.ts" ? "." : `./${file.replace(".ts", "")}`] = `./${file}`;
    server.routes[`/${name}/1.0.0/${file}`] = () =>
      new Response(text, { headers: { "content-type": "text/typescript" } });
  }
  server.routes[`/${name}/meta.json`] = JSON.stringify({ versions: { "1.0.0": {} } });
  server.routes[`/${name}/1.0.0_meta.json`] = JSON.stringify({ manifest, exports });
}

async function publishToNpm(server: ReturnType<typeof serve>, name: string, code: string, more: object = {}) {
  const manifest = { name, version: "2.0.0", ...more };
  using folder = new Project({ "package.json": JSON.stringify(manifest), "index.js": code }, "package");
  const { stdout } = await new Deno.Command("tar", { args: ["czf", "-", "package"], cwd: folder.top }).output();
  const dist = {
    tarball: `${server.url}/${name}.tgz`,
    integrity: `sha512-${createHash("sha512").update(stdout).digest("base64")}`,
  };
  server.routes[`/${name}.tgz`] = stdout;
  const versions = { "2.0.0": { ...manifest, dist } };
  server.routes[`/${name}`] = JSON.stringify({ name, "dist-tags": { latest: "2.0.0" }, versions });
}

bundleTest("jsr: imports are fetched, also through deno.json", async () => {
  await using server = serve();
  using project = new Project({ "deno.json": '{ "imports": { "@demo/check": "jsr:@demo/check@^1" } }' });
  using _ = useRegistry(server.url, project);
  const equals = 'import { dep } from "jsr:@demo/dep@^1.0.0"; export const equals: string = "é" + dep;';
  publishToJsr(server, "@demo/check", { "mod.ts": 'export * from "./equals.ts";', "equals.ts": equals });
  publishToJsr(server, "@demo/dep", { "mod.ts": 'import n from "npm:leaf@2"; export const dep = n;' });
  await publishToNpm(server, "leaf", 'module.exports = "leaf"');

  const bundle = await project.bundle(`import { equals as a } from "@demo/check";
    import { equals as b } from "@demo/check/equals"; import { dep } from "jsr:@demo/dep"; return [a, b, dep]`);
  assert.deepEqual(await evaluate(bundle), ["éleaf", "éleaf", "leaf"]);
  assert.deepEqual(bundle.files[2], {
    path: "jsr:@demo/check@1.0.0/equals.ts",
    ...identify(new TextEncoder().encode(equals)),
  });
  assert(!bundle.code.includes(server.host));
  assert.deepEqual(readdirSync(project.root).sort(), [".tabspec", "deno.json"]);
  for (const specifier of ["jsr:@demo/none", "jsr:@demo/check@9", "jsr:@demo/check@1/none", "jsr:unscoped"]) {
    const error = await project.failure(`\nimport "${specifier}"`);
    assert.match(error.message, new RegExp(`^Cannot import "${specifier}": .+$`));
    assert.equal(placeOf(error), `${SPEC}:2:8`);
  }
});

bundleTest("npm: takes the installed package if it fits, else fetches one without running its scripts", async () => {
  await using server = serve();
  using project = new Project({
    "deno.json": '{ "workspace": [] }',
    "package.json": '{ "dependencies": { "unrelated": "1" } }',
    "node_modules/tool/package.json": '{ "name": "tool", "version": "1.0.0" }',
    "node_modules/tool/index.js": 'module.exports = "installed"',
    "node_modules/@jsr/demo__x/package.json": '{ "name": "@jsr/demo__x", "version": "1.0.0" }',
    "node_modules/@jsr/demo__x/index.js": 'module.exports = "x"',
  });
  using _ = useRegistry(server.url, project);
  const scripts = { postinstall: `touch ${project.top}/ran` };
  await publishToNpm(server, "tool", 'module.exports = require("leaf")', { dependencies: { leaf: "2" }, scripts });
  await publishToNpm(server, "leaf", 'module.exports = "fetched"');

  assert.equal(
    await project.run('import a from "npm:tool@1"; import x from "jsr:@demo/x@1"; return a + x'),
    "installedx",
  );
  assert.deepEqual(server.requests, []);
  const text = 'import tool from "npm:tool@^2"; return tool';
  assert.deepEqual(await Promise.all([project.run(text), project.run(text)]), ["fetched", "fetched"]);
  const asked = server.requests.length;
  const { files } = await project.bundle(text);
  assert.equal(server.requests.length, asked);
  assert.deepEqual(files.slice(2).map(({ path }) => path), ["npm:leaf@2.0.0/index.js", "npm:tool@2.0.0/index.js"]);
  assert(!existsSync(join(project.top, "ran")));
  assert.deepEqual(readdirSync(project.root).sort(), [".tabspec", "deno.json", "node_modules", "package.json"]);
  assert.deepEqual(readdirSync(join(project.root, "node_modules")).sort(), ["@jsr", "tool"]);
  assert.equal(await project.run('import a from "npm:leaf@latest"; return a'), "fetched");
  assert.match((await project.failure('import "npm:none"')).message, /^Cannot import "npm:none": .*does not exist/);
  assert.match((await project.failure('import "npm:tool@9"')).message, /^Cannot import "npm:tool@9": .*9/);
});

bundleTest("a URL needs its host to be allowed, at every hop", async () => {
  await using server = serve();
  await using other = serve();
  using project = new Project();
  Object.assign(server.routes, {
    "/latest": () => Response.redirect(`${server.url}/v1/a.ts`),
    "/v1/a.ts": 'export { b as a } from "./b.js";',
    "/v1/b.js": "export const b = 1;",
    "/away": () => Response.redirect(`${other.url}/a.ts`),
    "/local.ts": 'import "file:///local.ts";',
  });
  const text = `import { a } from "${server.url}/latest"; return a`;
  const { next } = await project.failure(text);
  assert.equal(next, `To allow it, add "permissions": { "import": ["${server.host}"] } to tabspec.json`);
  assert.deepEqual(server.requests, []);

  project.importHosts = [server.host];
  const bundle = await project.bundle(text);
  assert.equal(await evaluate(bundle), 1);
  assert.equal(bundle.files[1]?.path, `${server.url}/v1/a.ts`);
  assert.match((await project.failure(`import "${server.url}/away"`)).message, /redirects to .* not allowed/);
  assert.deepEqual(other.requests, []);
  assert.match((await project.failure(`import "${server.url}/none.ts"`)).message, /answered 404/);
  assert.match((await project.failure(`import "${server.url}/local.ts"`)).message, /no local files/);
  project.importHosts = [];
  await project.failure(text);
});

bundleTest("an abort ends a bundle that waits for a server", async () => {
  await using server = serve();
  using project = new Project();
  const controller = new AbortController();
  const answer = Promise.withResolvers<Response>();
  server.routes["/slow.ts"] = () => (controller.abort(new Error("Out of time")), answer.promise);
  project.importHosts = ["127.0.0.1"];
  await assert.rejects(project.bundle(`import "${server.url}/slow.ts"`, SPEC, controller.signal), /Out of time/);
  answer.resolve(new Response(""));
});

bundleTest("stopping the bundler ends the bundles under way, and a later one starts it again", async () => {
  await using server = serve();
  using project = new Project();
  const [asked, answer] = [Promise.withResolvers<void>(), Promise.withResolvers<Response>()];
  server.routes["/slow.ts"] = () => (asked.resolve(), answer.promise);
  project.importHosts = [server.host];
  const refused = assert.rejects(project.bundle(`import "${server.url}/slow.ts"`), /was stopped/);
  await asked.promise;
  await stopBundler();
  await refused;
  answer.resolve(new Response(""));
  assert.equal(await project.run("enum A { a } return A.a"), 0);
});
