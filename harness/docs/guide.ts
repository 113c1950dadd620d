/** Plays a guide as its reader would. CONTRIBUTING.md says what each kind of block means. */
import assert from "node:assert/strict";
import { parse } from "jsonc-parser";
import { startMcp } from "../mcp/client.ts";
import { startCli, TABSPEC } from "../support/cli.ts";
import { eventually } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { blocksIn } from "./pages.ts";

const FILE_COMMENT = /^(?:\/\/|<!--) ([\w./-]+\.\w+)(?: -->)?\n/;
const TOOL_COMMENT = /^\/\/ MCP: (\w+)\n/;

const linesOf = (text) =>
  text.split("\n").map((line) => line.trim().replace(/\b\d+(\.\d+)? m?s\)/g, "time)")).filter(Boolean);

/** Each shown line must be a whole line of the output, in that order. */
export function assertShows(output, shown) {
  const lines = linesOf(output);
  for (const line of linesOf(shown).filter((line) => line !== "…")) {
    const pattern = new RegExp(`^${line.split("…").map(RegExp.escape).join(".*")}$`);
    const at = lines.findIndex((candidate) => pattern.test(candidate));
    assert(at >= 0, `The guide shows "${line}", but the output is:\n${output}`);
    lines.splice(0, at + 1);
  }
}

async function playCommand(project, started, line, shown) {
  const command = line.replace("npx tabspec", '"$0"');
  const start = (script) => started.use(startCli(project, [], { wrap: () => ["bash", "-c", script, TABSPEC] }));
  if (command.endsWith(" &")) {
    const { seen } = start(`exec ${command.slice(0, -2)}`);
    return await eventually(() => assertShows(seen.stdout, shown), 60_000);
  }
  const { code, stdout } = await start(`exec 2>&1; ${command}`).done;
  assert.equal(code, Number(/# exits with (\d+)$/.exec(line)?.[1] ?? 0), `${line}\n${stdout}`);
  assertShows(stdout, shown);
}

function startConfiguredMcp(project) {
  const { command, args: [name, verb, ...flags] } = parse(project.read(".mcp.json")).mcpServers.tabspec;
  assert.deepEqual([command, name, verb], ["npx", "tabspec", "mcp"]);
  return startMcp(project, flags);
}

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

/** Gives the number of commands that it ran. */
export async function playGuide({ name, text }) {
  using project = createProject();
  Deno.removeSync(project.path("tabspec.json"));
  await using started = new AsyncDisposableStack();
  let mcp, reply, commands = 0;

  for (const { language, code, place } of blocksIn({ name, text: text.replace(/\b3000\b/g, freePort()) })) {
    const [file, tool] = [FILE_COMMENT, TOOL_COMMENT].map((comment) => comment.exec(code)?.[1]);
    if (file) project.write({ [file]: code });
    else if (tool) {
      mcp ??= started.use(await startConfiguredMcp(project));
      reply = await mcp.ok(tool, language === "ts" ? { code: code.replace(TOOL_COMMENT, "") } : parse(code));
    } else if (language === "text") assertShows(reply, code);
    else if (language === "console") {
      for (const entry of code.split(/^\$ /m).slice(1)) {
        const [line, ...shown] = entry.split("\n");
        await playCommand(project, started, line, shown.join("\n"));
        commands++;
      }
    } else assert.equal(language, "sh", `${place} is neither a file, a tool call nor a command`);
  }
  return commands;
}
