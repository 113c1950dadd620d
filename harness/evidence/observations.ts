/** What a spec can observe. Each spec passes until its `change` is made, and fails from then on. */
import sharp from "sharp";
import { link } from "../support/project.ts";

export const LIVE = "LIVE_ORIGIN";
const PICTURE = await sharp({ create: { width: 1, height: 1, channels: 3, background: "red" } }).png().toBuffer();

const fetched = (path) =>
  `await tab.goto("/"); const got = await tab.evaluate((path) =>
  fetch(path).then(async (r) => ({ status: r.status, text: await r.text() })), "${path}");`;
const answers = (path, status) => `${fetched(path)} assert.equal(got.status, ${status})`;
const saysOld = (path) => `${fetched(path)} assert.equal(got.text, "old")`;
const imports = (from) => `import value from "${from}"; assert.equal(value, "old")`;
const module = (body) => `import { expect, test } from "tabspec"; ${body}`;
const [OLD, NEW] = ["old", "new"].map((word) => `export default "${word}"`);
const edit = (path) => ({ files: { [path]: "old" }, change: { [path]: "new" } });
const live = (spec) => ({ spec });
/** The record has such a request under the address that the page gave, so it cannot be asked again. */
const sentOn = (spec) => ({ spec, isNeverReused: true });

/** `change` is files to write in place of those in `files`. A live server changes its answer. */
export const OF_ONE_SPEC = {
  read: { spec: `assert.equal(await read("a.txt"), "old")`, ...edit("a.txt") },
  missingRead: { spec: `await assert.rejects(read("absent.txt"))`, change: { "absent.txt": "" } },
  link: {
    spec: `assert.equal(await read("link.txt"), "old")`,
    files: { "link.txt": link("old.txt"), "old.txt": "old", "new.txt": "new" },
    change: { "link.txt": link("new.txt") },
  },
  linkOutToRecording: {
    spec: `await read("data.har")`,
    files: { "data.har": "same", "../outside/data.har": "same" },
    change: { "data.har": link("../outside/data.har") },
  },
  shadowedImport: { spec: imports("../shadowed"), files: { "shadowed.js": OLD }, change: { "shadowed.ts": NEW } },
  importMap: {
    spec: imports("mapped"),
    files: { "deno.json": { imports: { mapped: "./old.js" } }, "old.js": OLD, "new.js": NEW },
    change: { "deno.json": { imports: { mapped: "./new.js" } } },
  },
  packageEntry: {
    spec: imports("pack"),
    sharesFileWith: "importMap",
    files: {
      "node_modules/pack/package.json": { name: "pack", main: "old.js" },
      "node_modules/pack/old.js": OLD,
      "node_modules/pack/new.js": NEW,
    },
    change: { "node_modules/pack/package.json": { name: "pack", main: "new.js" } },
  },
  mounted: { spec: saysOld("/assets/b.txt"), ...edit("shared/b.txt") },
  folderIndex: { spec: answers("/docs/", 404), change: { "public/docs/index.html": "" } },
  icon: {
    spec: `await tab.goto("/"); assert(await tab.evaluate(() => new Promise((done) => {
      const image = Object.assign(new Image(), { src: "/favicon.ico" });
      [image.onload, image.onerror] = [() => done(false), () => done(true)];
    })))`,
    change: { "public/favicon.ico": PICTURE },
    isOfAll: true,
  },
  servedLinkOut: { spec: answers("/out.txt", 404), change: { "public/out.txt": link("../../outside/data.har") } },
  refusedThenGone: {
    spec: answers("/refused.txt", 403),
    files: { "public/refused.txt": link("../../outside/data.har") },
    change: { "public/refused.txt": link("nothing.txt") },
    isNeverReused: true,
  },
  fileUrl: {
    spec: `await tab.goto("file://" + params.root + "/page.html"); assert.equal(await tab.text("body"), "old")`,
    ...edit("page.html"),
  },
  refusedFileUrl: {
    spec: `await assert.rejects(tab.goto("file://" + params.root + "/door.html"))`,
    files: { "door.html": link("public") },
    change: { "door.html": "open" },
    isNeverReused: true,
  },
  stub: { spec: `await tab.route("**/stub", { path: "stub.txt" }); ${saysOld("/stub")}`, ...edit("stub.txt") },
  sentOnToSite: {
    spec: `await tab.route("**/api", (route) => route.continue({ url: "/c.txt" })); ${saysOld("/api")}`,
    ...edit("public/c.txt"),
  },
  upload: {
    spec: `await tab.goto("data:text/html,<input type=file>"); await tab.uploadFile("input", "up.txt");
      assert.equal(await tab.evaluate(() => document.querySelector("input").files[0].text()), "old")`,
    ...edit("up.txt"),
  },
  storageState: {
    spec: module(`test.use({ storageState: "state.json" });
      test("t", async ({ context }) => expect(await context.cookies()).toEqual([]))`),
    files: { "state.json": {} },
    change: { "state.json": { cookies: [{ name: "a", value: "b", domain: "127.0.0.1" }] } },
  },
  keptInModule: {
    spec: module(`test.describe.configure({ mode: "parallel" }); let kept;
      for (const name of "abc") test(name, async () => expect(kept ??= await read("kept.txt")).toBe("old"))`),
    ...edit("kept.txt"),
  },
  sentOn: sentOn(`await tab.route("**/api", (route) => route.continue({ url: "${LIVE}/word" })); ${saysOld("/api")}`),
  fellBack: sentOn(`await tab.route("**/api", (route) => route.fallback({ url: "${LIVE}/word" })); ${saysOld("/api")}`),
  routeFetch: live(`await tab.route("**/api", async (route) =>
    route.fulfill({ response: await route.fetch({ url: "${LIVE}/word" }) })); ${saysOld("/api")}`),
  request: live(module(
    `test("t", async ({ request }) => expect(await (await request.get("${LIVE}/word")).text()).toBe("old"))`,
  )),
  popup: live(`await tab.goto("/");
    const [popup] = await Promise.all([tab.waitForPopup(), tab.evaluate(() => void open("${LIVE}/word"))]);
    await popup.waitFor("pre"); assert.equal(await popup.text("pre"), "old")`),
  worker: live(`await tab.goto("/"); assert.equal(await tab.evaluate(() => new Promise((done) => {
      const code = 'fetch("${LIVE}/word").then((r) => r.text()).then(postMessage)';
      new Worker(URL.createObjectURL(new Blob([code]))).onmessage = ({ data }) => done(data);
    })), "old")`),
  serviceWorker: {
    ...live(`await tab.goto("/"); assert.equal(await tab.evaluate(async () => {
      await navigator.serviceWorker.register("/sw.js");
      (await navigator.serviceWorker.ready).active.postMessage("");
      return await new Promise((done) => navigator.serviceWorker.onmessage = ({ data }) => done(data));
    }), "old")`),
    files: {
      "public/sw.js": `onmessage = (event) =>
        event.waitUntil(fetch("${LIVE}/word").then((r) => r.text()).then((text) => event.source.postMessage(text)))`,
    },
  },
};

/** These change with the command: `args` and `env` take the place of `before`. */
export const OF_THE_RUN = {
  baseUrl: {
    spec: module(`test("t", ({ baseURL }) => expect(baseURL).toContain("old"))`),
    before: ["--base-url", "http://old.localhost:1"],
    args: ["--base-url", "http://new.localhost:1"],
  },
  orderOfParams: {
    spec: `assert(Object.keys(params).join().includes("a,b"))`,
    before: ["--param", "a=1", "--param", "b=1"],
    args: ["--param", "b=1", "--param", "a=1"],
  },
  timeZone: {
    spec: `assert.notEqual(await tab.evaluate(() => new Date(0).getMinutes()), 45)`,
    env: { TZ: "Pacific/Chatham" },
  },
};
