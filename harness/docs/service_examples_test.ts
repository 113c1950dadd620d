import assert from "node:assert/strict";
import { startService } from "../service/server.ts";
import { createProject } from "../support/project.ts";
import { examplesIn } from "./pages.ts";
import { FILES } from "./site.ts";

const exampleOn = (page, language) => examplesIn(language).find((example) => example.page === page).code;

Deno.test("the examples for the run service work", async (t) => {
  using project = createProject({
    ...FILES,
    "public/index.html": "<title>Home</title>",
    "specs/stock.spec.ts": "return `${params.item} is in stock`;",
  });
  await using service = await startService(project, ["--site", "public", "--workers", "2"]);
  const output = async (program, ...args) => {
    const ended = await new Deno.Command(program, { args, env: { TABSPEC_TOKEN: service.token } }).output();
    assert(ended.success, new TextDecoder().decode(ended.stderr));
    return new TextDecoder().decode(ended.stdout);
  };
  const curlOn = async (page) => {
    const [command] = /^curl .*/ms.exec(exampleOn(page, "sh"));
    return JSON.parse(await output("bash", "-c", command.replace("http://127.0.0.1:4173", service.origin)));
  };

  await t.step("starting a run", async () => {
    const { id } = await curlOn("docs/reference/service.md");
    assert.equal((await service.ended(id)).value, "Home");
  });

  await t.step("streaming a turn, from Node and from Deno", async () => {
    const given = `const url = "${service.origin}", token = "${service.token}";\n`;
    project.write({ "host.mjs": given + exampleOn("docs/reference/service.md", "js") });
    assert.match(await output("node", project.path("host.mjs")), /"ended"/);
    assert.match(await output(Deno.execPath(), "run", "--allow-net", project.path("host.mjs")), /"ended"/);
  });

  await t.step("mounting a tool", async () => {
    const { id } = await curlOn("docs/reference/tools.md");
    assert.deepEqual((await service.get("/api/tools")).tools.map((tool) => tool.id), [id]);
  });

  await t.step("a tool's own page", async () => {
    const tool = { spec: "specs/stock.spec.ts", page: exampleOn("docs/reference/tools.md", "html") };
    const { url } = (await service.call("POST", "/api/tools", tool)).body;
    const code = `await tab.goto("${url}page");
      await tab.click("text/Check");
      await tab.waitForText("kettle is in stock", { timeout: 25_000 });`;
    const run = await service.run({ code });
    assert.equal(run.status, "passed", run.error);
  });
});
