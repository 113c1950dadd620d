/**
 * `npm run bench:agents -- [--tool <name>] [--job <regexp>] [--answers]`: what five jobs cost an agent with each
 * tool, and whether the specs that tabspec saves of them pass. See docs/benchmarks.md.
 */
import { parseArgs } from "node:util";
import { openProject, type Project, serve, TABSPEC } from "../apps/app.ts";
import { gitea } from "../apps/gitea.ts";
import { nodeRed } from "../apps/node_red.ts";
import { type Job, JOBS } from "./jobs.ts";
import { AgentBrowser, installPeers, PlaywrightMcp } from "./peers.ts";
import { Tabspec } from "./tabspec.ts";
import { inShell } from "./tool.ts";

const APPS = { "gitea": gitea, "node-red": nodeRed };
const TOOLS = { "tabspec": Tabspec, "agent-browser": AgentBrowser, "playwright-mcp": PlaywrightMcp };
const WARM_CALLS = 41;

const { values: flags } = parseArgs({
  args: Deno.args,
  options: { tool: { type: "string" }, job: { type: "string", default: "" }, answers: { type: "boolean" } },
});
const tools = Object.entries(TOOLS).filter(([name]) => name === (flags.tool ?? name));
const jobs = JOBS.filter(({ name }) => new RegExp(flags.job, "i").test(name));
if (!tools.length || !jobs.length) {
  console.error(
    `The tools are ${Object.keys(TOOLS).join(", ")}, and the jobs ${JOBS.map(({ name }) => name).join(", ")}`,
  );
  Deno.exit(2);
}

/** @throws Unless the saved spec passes three times running, each from a clean start. */
async function saveAndRun(tool: Tabspec, job: Job): Promise<void> {
  const { folder } = tool.project;
  const path = `saved/${job.name.toLowerCase().replaceAll(" ", "_")}.spec.ts`;
  await Deno.remove(`${folder}/${path}`).catch(() => {});
  const answer = await tool.command("tabs", "save", "job", path);
  const source = await Deno.readTextFile(`${folder}/${path}`);
  if (flags.answers) console.error(answer);
  const password = job.rounds.flat().filter((step) => step.kind === "fill")[1]!.text;
  const secrets = [...source.matchAll(/secret\("(\w+)"\)/g)].map(([, name]) => name!);
  if (source.includes(password)) throw new Error(`${path} has the password in it`);
  const env = Object.fromEntries(secrets.map((name) => [name, password]));
  const command = [TABSPEC, "run", path, ...secrets.flatMap((name) => ["--secret", name])];
  for (let run = 0; run < 3; run++) await inShell(folder, command, env);
}

/** The tools take turns, so that both meet the same load. */
async function timeWarmCalls(project: Project): Promise<string> {
  await using ours = new Tabspec(project);
  await using theirs = new AgentBrowser(project);
  await ours.command("exec", 'await tab.goto("/")');
  await theirs.command("open", project.baseUrl);
  const calls = [
    () => ours.command("exec", "return await tab.title()"),
    () => theirs.command("get", "title"),
    () => theirs.commandThroughNode("get", "title"),
  ];
  const times = calls.map((): number[] => []);
  for (let i = 0; i < WARM_CALLS * calls.length; i++) {
    const start = performance.now();
    await calls[i % calls.length]!();
    times[i % calls.length]!.push(performance.now() - start);
  }
  const [own, native, launched] = times.map((all) => all.sort((a, b) => a - b)[all.length >> 1]!.toFixed(0));
  return `\nA warm call, median of ${WARM_CALLS}: tabspec ${own} ms, agent-browser ${native} ms, or ${launched} ms through Node`;
}

await installPeers();
console.log("| Job | Tool | Calls | Characters | Seconds |\n| --- | --- | --: | --: | --: |");
for (const job of jobs) {
  const project = await openProject(APPS[job.app], job.app);
  for (const [name, Kind] of tools) {
    await using _server = await serve(project);
    await using tool = new Kind(project);
    await tool.do(job).finally(() => flags.answers && console.error(tool.answers.join("\n---\n")));
    const { calls, characters, seconds } = tool.cost;
    console.log(`| ${job.name} | ${name} | ${calls} | ${characters} | ${seconds.toFixed(1)} |`);
    if (tool instanceof Tabspec) await saveAndRun(tool, job);
  }
}
if (tools.some(([name]) => name === "tabspec")) {
  console.log("\nEach spec that tabspec saved passed three times running");
}
if (!flags.tool) {
  const project = await openProject(gitea, "gitea");
  await using _server = await serve(project);
  console.log(await timeWarmCalls(project));
}
