/** Playwright MCP and agent-browser, each from its makers' npm package, on our browser. */
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { findBrowser } from "../../src/install/find_browser.ts";
import { type Project, run } from "../apps/app.ts";
import { writeFiles } from "../project.ts";
import type { Step } from "./jobs.ts";
import { inShell, Tool } from "./tool.ts";

const PACKAGES = ["@playwright/mcp@0.0.86", "agent-browser@0.41.2"];
const FOLDER = join(tmpdir(), "bench-agents");
/** Its npm launcher would add Node's start to each call. */
const AGENT_BROWSER = join(FOLDER, `node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
const { path: BROWSER } = await findBrowser({ headed: false });
const AGENT_BROWSER_ENV = { AGENT_BROWSER_EXECUTABLE_PATH: BROWSER, AGENT_BROWSER_SESSION: `bench-${Deno.pid}` };

export async function installPeers(): Promise<void> {
  if (existsSync(AGENT_BROWSER)) return;
  await Deno.mkdir(FOLDER, { recursive: true });
  writeFiles(FOLDER, { "package.json": "{}" });
  await run(FOLDER, "npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", ...PACKAGES);
  await Deno.chmod(AGENT_BROWSER, 0o755);
}

export class AgentBrowser extends Tool {
  constructor(readonly project: Project) {
    super();
  }

  command(...args: string[]): Promise<string> {
    return inShell(FOLDER, [AGENT_BROWSER, ...args], AGENT_BROWSER_ENV);
  }

  /** As a project that depends on it has it. */
  commandThroughNode(...args: string[]): Promise<string> {
    return inShell(FOLDER, ["node", "node_modules/agent-browser/bin/agent-browser.js", ...args], AGENT_BROWSER_ENV);
  }

  #wordsOf(step: Step): string[] {
    if (step.kind === "open") return ["open", this.project.baseUrl + step.path];
    if (step.kind === "wait") return ["wait", "--text", step.text];
    const rest = step.kind === "drag" ? [this.selectorOf(step.to, "@")] : step.kind === "fill" ? [step.text] : [];
    return [step.kind, this.selectorOf(step.target, "@"), ...rest];
  }

  protected play(steps: Step[], andLook: boolean): Promise<string> {
    const commands = [...steps.map((step) => this.#wordsOf(step)), ...andLook ? [["snapshot", "-i"]] : []];
    const lines = commands.map((words) => words.map((word) => word.includes(" ") ? `"${word}"` : word).join(" "));
    return this.counted(() => this.command("batch", "--bail", ...lines));
  }

  protected async investigate(): Promise<string> {
    const listed = await this.counted(() => this.command("network", "requests", "--status", "4xx"));
    const id = [...listed.matchAll(/^\[(.+?)\]/gm)].at(-1)![1]!;
    return await this.counted(() => this.command("network", "request", id, "--json"));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.command("close");
  }
}

export class PlaywrightMcp extends Tool {
  readonly #client = new Client({ name: "bench", version: "1" });
  readonly #connected: Promise<void>;

  constructor(readonly project: Project) {
    super();
    const flags = ["--headless", "--isolated", "--executable-path", BROWSER, ...Deno.uid() ? [] : ["--no-sandbox"]];
    const args = ["node_modules/@playwright/mcp/cli.js", ...flags];
    this.#connected = this.#client.connect(new StdioClientTransport({ command: "node", args, cwd: FOLDER }));
  }

  async #call(name: string, given: Record<string, unknown> = {}): Promise<string> {
    // A client starts its servers before the agent's first turn.
    await this.#connected;
    return await this.counted(async () => {
      const { content, isError } = await this.#client.callTool({ name: `browser_${name}`, arguments: given });
      const text = (content as { text?: string }[]).map(({ text }) => text).join("\n");
      if (isError) throw new Error(`browser_${name} failed:\n${text}`);
      return text;
    });
  }

  protected async play(steps: Step[], andLook: boolean): Promise<string> {
    const fields = [];
    for (const [i, step] of steps.entries()) {
      if (step.kind === "open") await this.#call("navigate", { url: this.project.baseUrl + step.path });
      else if (step.kind === "wait") await this.#call("wait_for", { text: step.text });
      else if (step.kind === "click") await this.#call("click", { target: this.selectorOf(step.target) });
      else if (step.kind === "drag") {
        await this.#call("drag", { startTarget: this.selectorOf(step.target), endTarget: this.selectorOf(step.to) });
      } else {
        fields.push({ name: "field", type: "textbox", target: this.selectorOf(step.target), value: step.text });
        if (steps[i + 1]?.kind !== "fill") await this.#call("fill_form", { fields: fields.splice(0) });
      }
    }
    return andLook ? await this.#call("snapshot") : "";
  }

  protected async investigate(): Promise<string> {
    const listed = await this.#call("network_requests", { static: false });
    const index = Number([...listed.matchAll(/^(\d+)\. .*\[4\d\d\]/gm)].at(-1)![1]);
    return await this.#call("network_request", { index, part: "response-body" });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#client.close();
  }
}
