import assert from "node:assert/strict";
import { Gates } from "../gates.ts";
import { SpeculationHost } from "./host.ts";

function setUp(options = {}) {
  const home = Deno.realPathSync(Deno.makeTempDirSync());
  const root = `${home}/work`;
  Deno.mkdirSync(root);
  const write = (name, content) =>
    typeof content === "string"
      ? Deno.writeTextFileSync(`${root}/${name}`, content)
      : Deno.writeFileSync(`${root}/${name}`, content);
  write("a.txt", "one");
  const host = new SpeculationHost({ workspace: root, ...options });
  const read = (path) => host.candidateFor({ name: "read", args: [path] });
  const link = (name, target) => Deno.symlinkSync(target, `${root}/${name}`);
  return { host, root, read, write, link, [Symbol.dispose]: () => Deno.removeSync(home, { recursive: true }) };
}

async function assertRefused(answer, reason) {
  const { ok, reason: given } = await answer;
  assert.equal(ok, false);
  assert.match(given, reason);
}

Deno.test("only a read of the one path that the call names is allowed", async () => {
  using at = setUp();
  const good = at.read("./a.txt");
  assert.deepEqual(await at.host.authorize(good), { ok: true, target: `${at.root}/a.txt`, deferred: false });
  const withEffect = (effect) => at.host.authorize({ ...good, effect: { ...good.effect, ...effect } });
  for (const kind of ["write", "navigate", "fetch", "unheard-of"]) {
    await assertRefused(withEffect({ kind }), /only a local read/);
  }
  await assertRefused(withEffect({ resources: [] }), /exactly one/);
  await assertRefused(withEffect({ resources: [`${at.root}/a.txt`, `${at.root}/a.txt`] }), /exactly one/);
  await assertRefused(withEffect({ resources: [`${at.root}/b.txt`] }), /not what the call's argument/);
  await assertRefused(at.host.authorize({ ...good, call: { name: "tab.goto", args: ["a.txt"] } }), /not a read/);
});

Deno.test("each gate refuses reads and launches, as soon as it closes and before the disk is touched", async () => {
  const settings = {};
  using at = setUp({ settings });
  const refusesBoth = async (reason) => {
    // A file that is not there would be refused for that, had the disk been asked.
    await assertRefused(at.host.captureEvidence(at.read("absent.txt")), reason);
    await assertRefused(at.host.authorizeLaunch({ path: "absent.txt" }), reason);
  };
  settings.enabled = false;
  await refusesBoth(/switched off/);
  settings.enabled = true;
  for (const policy of ["ask", "deny"]) {
    settings.approvals = { "*.txt": policy };
    await refusesBoth(new RegExp(`policy is ${policy}`));
  }
  settings.approvals = {};
  for (const name of ["call", "result", "approval"]) {
    const remove = at.host.gates.on(name, () => {});
    await refusesBoth(/lifecycle handler/);
    remove();
  }
  assert.deepEqual(at.host.authorizeLaunch(), { ok: true });
});

Deno.test("files are declined by place, size, name and content, through links too", async () => {
  using at = setUp({ settings: { approvals: { "private.txt": "deny" } } });
  at.write("../outside.txt", "x");
  at.write("private.txt", "x");
  at.write("book.ipynb", "{}");
  at.write("exact.txt", "x".repeat(4 * 1024 * 1024));
  at.write("large.txt", "x".repeat(4 * 1024 * 1024 + 1));
  at.write("image.txt", new Uint8Array([0x89, 0x50, 0x4e, 0x47]));
  at.write("paper.txt", "%PDF-1.7");
  at.write("base.txt", "SQLite format 3\0");
  at.write("zeros.txt", "a\0b");
  at.link("out.txt", "../outside.txt");
  at.link("alias.txt", "private.txt");
  at.link("to_book.txt", "book.ipynb");
  at.link("named.svg", "a.txt");
  const reasons = {
    "out.txt": /outside/,
    "alias.txt": /deny/,
    ".": /regular file/,
    "large.txt": /over 4 MiB/,
    "to_book.txt": /notebook/,
    "named.svg": /SVG/,
    "film.MP4": /video/,
    "a.cpuprofile": /profile/,
    "a.docx": /office/,
    "image.txt": /image/,
    "paper.txt": /PDF/,
    "base.txt": /SQLite/,
    "zeros.txt": /binary/,
  };
  for (const [path, reason] of Object.entries(reasons)) {
    await assertRefused(at.host.captureEvidence(at.read(path)), reason);
  }
  assert((await at.host.captureEvidence(at.read("exact.txt"))).ok);
});

Deno.test("beforeCall defers the content until the call has been let through", async () => {
  using at = setUp({ gates: new Gates({ beforeCall: () => true }) });
  const candidate = at.read("a.txt");
  assert.equal((await at.host.authorize(candidate)).deferred, true);
  await assertRefused(at.host.captureEvidence(candidate), /beforeCall/);
  at.host.admit(candidate);
  assert((await at.host.captureEvidence(candidate)).ok);
});

Deno.test("a second capture keeps the first evidence, and validation holds it to the disk", async () => {
  using at = setUp();
  const candidate = at.read("a.txt");
  await assertRefused(at.host.validate(candidate, { path: "", digest: "" }), /no evidence/);
  const { evidence } = await at.host.captureEvidence(candidate);
  assert((await at.host.validate(candidate, evidence)).ok);
  await assertRefused(at.host.validate(candidate, { ...evidence, path: "/other" }), /consumed/);
  await assertRefused(at.host.validate(candidate, { ...evidence, digest: "sha256:0" }), /consumed/);

  at.write("a.txt", "two");
  assert.equal((await at.host.captureEvidence(candidate)).evidence.digest, evidence.digest);
  await assertRefused(at.host.validate(candidate, evidence), /has changed/);
  at.write("twin.txt", "one");
  Deno.removeSync(`${at.root}/a.txt`);
  at.link("a.txt", "twin.txt");
  await assertRefused(at.host.validate(candidate, evidence), /another file/);
});

Deno.test("evidence is used once, however that use ends", async () => {
  using at = setUp();
  const endings = {
    commit: async (candidate, evidence) => {
      const both = await Promise.all([at.host.commit(candidate, evidence), at.host.commit(candidate, evidence)]);
      assert.deepEqual(both.map(({ ok }) => ok), [true, false]);
    },
    failedCommit: (candidate, evidence) =>
      assertRefused(at.host.commit(candidate, { ...evidence, digest: "" }), /consumed/),
    discard: (candidate) => at.host.discard(candidate),
    close: () => at.host.close(),
  };
  for (const end of Object.values(endings)) {
    const candidate = at.read("a.txt");
    const { evidence } = await at.host.captureEvidence(candidate);
    await end(candidate, evidence);
    await assertRefused(at.host.commit(candidate, evidence), /no evidence/);
    await assertRefused(at.host.captureEvidence(candidate), /used|closed/);
  }
});

Deno.test("maxInFlight is 2, and is read live", async () => {
  const settings = {};
  using at = setUp({ settings });
  const burst = async () =>
    (await Promise.all([1, 2, 3, 4].map(() => at.host.captureEvidence(at.read("a.txt"))))).filter(({ ok }) => ok)
      .length;
  assert.equal(await burst(), 2);
  settings.maxInFlight = 3;
  assert.equal(await burst(), 3);
});
