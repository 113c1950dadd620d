/** Run folders for the report to show: one real run, and copies of it with changes. */
import { cpSync } from "node:fs";
import sharp from "sharp";
import { cli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { specFiles } from "../support/project.ts";
import { digestOf, readRunFolder, responseTo } from "../support/run_folder.ts";

/** Sets `pwned` if it is ever taken for markup, or breaks out of a script. */
export const HOSTILE = `</script><!--<img src=x onerror="pwned=1"><script>pwned=1</script>`;

/** For a loaded machine. Nothing here waits for a limit. */
export const PATIENCE = ["--timeout", "120000", "--action-timeout", "30000"];

export const FILES = {
  "data/user.json": { name: "Ada" },
  [`specs/fails.spec.ts-snapshots/box-headless-${Deno.build.os}.png`]: await sharp({
    create: { width: 400, height: 100, channels: 3, background: "lime" },
  }).png().toBuffer(),
  "site/api.json": '{"id":9007199254740993}',
  "site/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" onload="pwned=1"/>',
  "site/index.html": `<title>Shop</title><img src="logo.svg"><a href="api.json" download="list.json">Save</a>
    <button onclick="buy()">Buy</button><div style="width: 400px; height: 100px; background: blue"></div>
    <script>
      async function buy() {
        console.warn("<b>low stock</b>");
        confirm("Sure?");
        fetch("api.json");
        reportError(new Error("<i>broken</i>"));
      }
    </script>`,
  ...specFiles({
    buys: `await read.json("data/user.json");
      await tab.goto("/");
      await tab.click("button");
      await tab.waitForResponse("api.json");
      await tab.screenshot();
      await tab.click("a");
      await (await tab.waitForDownload()).text();
      await tab.title();
      display(${JSON.stringify(HOSTILE)});
      return { total: NaN, ["__proto__"]: 1 };`,
    fails: `await tab.goto("/"); await expect(page.locator("div")).toHaveScreenshot("box.png").catch(() => {});
throw new Error(${JSON.stringify(HOSTILE)});`,
  }),
};

/** Copies the run `runs/real` to `runs/<name>`, where `change` edits it. */
async function variant(project, name, change) {
  const folder = project.path(`runs/${name}`);
  cpSync(project.path("runs/real"), folder, { recursive: true });
  const run = readRunFolder(folder);
  const pathOf = ({ digest }) => `${folder}/blobs/${digest.slice("sha256:".length)}`;
  const put = (bytes) => {
    const content = { digest: digestOf(bytes), size: bytes.length };
    Deno.writeFileSync(pathOf(content), bytes);
    return content;
  };
  await change({ ...run, pathOf, put });
  Deno.writeTextFileSync(`${folder}/run.json`, JSON.stringify(run.record));
}

/** Makes `real`, `rich`, `changed`, `damaged`, `empty` and `parity` under `runs/`. */
export async function recordRuns(project) {
  assertExit(await cli(project, ["run", "--site", "site", "--out", "runs/real", ...PATIENCE]), 1);

  await variant(project, "rich", ({ record, spec }) => {
    const buys = spec("buys");
    const empty = { ...buys, steps: [], responses: [], screenshots: [], displays: [], downloads: [] };
    buys.responses.find(({ url }) => url.endsWith("api.json")).answeredBy = "replay";
    buys.console.push({ level: "log", text: "between steps" });
    Object.assign(buys, { cached: true, notes: ["Output was cut"] });
    const steps = Array.from({ length: 1000 }, (_, index) => ({ ...buys.steps[0], index }));
    steps[900].error = "the late failure";
    const groups = [["Pay"], ["Pay", HOSTILE], ["Pay"], undefined, ["Pay"]];
    record.specs.push(
      {
        ...empty,
        id: "retried",
        cached: false,
        flaky: true,
        attempts: [spec("fails")],
        tags: ["@smoke"],
        annotations: [{ type: "issue", description: "slow till" }],
        file: "specs/till.spec.ts",
        line: 7,
        steps: groups.map((within, index) => ({ ...buys.steps[0], index, within })),
      },
      { ...empty, id: `${HOSTILE}\u202e`, status: "skipped", cached: false },
      { ...empty, id: "long", steps, cached: false },
      ...Array.from({ length: 300 }, (_, i) => ({ ...empty, id: `many/${1000 + i}`, cached: false })),
    );
  });

  const retitle = ({ spec }) => spec("buys").steps.at(-1).result = "Store";
  await variant(project, "changed", (run) => {
    retitle(run);
    const response = run.spec("buys").responses.find(({ url }) => url.endsWith("api.json"));
    response.body = run.put(new TextEncoder().encode('{"id":2}'));
    run.spec("fails").id = "specs/renamed.spec.ts";
  });
  await variant(project, "damaged", ({ spec, pathOf }) => {
    Deno.removeSync(pathOf(spec("buys").source));
    Deno.writeTextFileSync(pathOf(responseTo(spec("buys"), "logo.svg").body), "tampered");
  });
  await variant(project, "empty", ({ record }) => {
    Object.assign(record, { specs: [], shard: { index: 2, total: 3, suite: record.digest } });
  });
  await variant(project, "parity/headless", () => {});
  await variant(project, "parity/cmux", (run) => {
    retitle(run);
    // Drivers see different traffic, which is no finding.
    run.spec("fails").responses = [];
  });
}
