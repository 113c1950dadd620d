/** The MCP server on standard input and output. */
// @ts-types="@modelcontextprotocol/sdk/server/mcp"
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import process from "node:process";
import { Writable } from "node:stream";
import { explain, messageOf, TabspecError } from "../../base/errors.ts";
import { writeFully } from "../../base/standard_streams.ts";
import { clip } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { say } from "../../report/terminal.ts";
import { redactorFor } from "../../config/redaction.ts";
import type { Workbench } from "../../runner/session/workbench.ts";
import { readGuide } from "./guide.ts";
import { limitReply } from "./limit.ts";
import type { Reply } from "./replies.ts";
import { DEFAULT_TAB_LIMITS, type TabLimits, Tabs } from "./tabs.ts";
import { type CallContext, type Tool, TOOL_WORDS, toolsFor } from "./tools.ts";

export interface McpOptions {
  limits: Partial<TabLimits>;
  maxOutputChars: number;
  signal: AbortSignal;
}

/** Serves until the client goes or `signal` aborts. Then it ends all calls and closes all tabs. */
export async function serveMcp(workbench: Workbench, { maxOutputChars, signal, limits }: McpOptions): Promise<void> {
  const redactor = redactorFor(workbench.settings);
  const guide = await readGuide();
  await using tabs = new Tabs({ ...DEFAULT_TAB_LIMITS, ...limits }, TOOL_WORDS);
  const server = new McpServer({ name: "tabspec", version: VERSION }, { instructions: guide.instructions });
  for (const { name, uri, description, read } of guide.resources) {
    const mimeType = "text/markdown";
    server.registerResource(name, uri, { description, mimeType }, async () => ({
      contents: [{ uri, mimeType, text: await read() }],
    }));
  }

  const answer = async (run: Tool["run"], args: unknown, context: CallContext): Promise<CallToolResult> => {
    let reply: Reply;
    try {
      reply = await run(args as never, context);
    } catch (error) {
      reply = { isError: true, blocks: [error instanceof TabspecError ? explain(error) : messageOf(error)] };
    }
    // Before the cut, which could leave half of a secret.
    const blocks = reply.blocks.map((block) => typeof block === "string" ? redactor.prose(block) : block);
    const content = limitReply(blocks.filter(Boolean), maxOutputChars)
      .map((block) => typeof block === "string" ? { type: "text" as const, text: block } : block);
    return { content, isError: !!reply.isError };
  };

  const calls = new Set<Promise<unknown>>();
  for (const [name, { run, ...declared }] of Object.entries(toolsFor(workbench, tabs, guide))) {
    server.registerTool(name, declared, (args, { signal, _meta, sendNotification }) => {
      const progress = (progress: number, total: number) => {
        const progressToken = _meta?.progressToken;
        if (progressToken === undefined) return;
        sendNotification({ method: "notifications/progress", params: { progressToken, progress, total } }).catch(
          () => {},
        );
      };
      const call: Promise<CallToolResult> = answer(run, args, { signal, progress }).finally(() => calls.delete(call));
      calls.add(call);
      return call;
    });
  }

  const { promise: ended, resolve: end } = Promise.withResolvers<unknown>();
  signal.addEventListener("abort", end);
  process.stdin.on("end", end).on("error", end);
  const output = new Writable({
    write(bytes, _, done) {
      try {
        done(writeFully("output", bytes) ? null : new Error("the client has gone"));
      } catch (error) {
        done(error as Error);
      }
    },
  }).on("error", end);
  server.server.onclose = () => end(undefined);
  server.server.onerror = (error) => say(`MCP: ${clip(redactor.prose(messageOf(error)), 300)}`);
  await server.connect(new StdioServerTransport(process.stdin, output));
  if (!signal.aborted) await ended;
  // This aborts the calls under way, whose records are still written.
  await server.close();
  await Promise.allSettled(calls);
}
