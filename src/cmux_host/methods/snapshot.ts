import * as z from "zod";
import { type Call, type Methods, onTab, type Result } from "../app.ts";
import { operate } from "../operations.ts";
import type { SnapshotOptions } from "../page/snapshot.ts";
import { issueRef } from "../refs.ts";
import { RpcError } from "../rpc_error.ts";

const Snapshot = z.object({
  page: z.object({ title: z.string(), url: z.string(), ready_state: z.string(), text: z.string(), html: z.string() }),
  entries: z.array(z.object({ selector: z.string(), role: z.string(), name: z.string(), depth: z.number() })),
});

function quoted(text: string): string {
  return `"${text.replaceAll('"', "'")}"`;
}

async function takeSnapshot(call: Call, options: SnapshotOptions) {
  const { dialect: { namesByLabel }, timing } = call.app;
  const { page, entries } = await operate(
    call,
    Snapshot,
    ["snapshot", { ...options, namesByLabel }],
    timing.longScript,
  );
  const refs: Record<string, { role: string; name?: string }> = {};
  const lines = entries.map(({ selector, role, name, depth }) => {
    const ref = issueRef(call, selector);
    refs[ref] = { role, name: name || undefined };
    return `${"  ".repeat(depth)}- ${role}${name && ` ${quoted(name)}`} [ref=${ref}]`;
  });
  if (!lines.length) {
    const excerpt = page.text.replace(/\s+/g, " ").trim().slice(0, 240);
    lines.push(excerpt ? `- text ${quoted(excerpt)}` : "- (empty)");
  }
  const snapshot = [`- document ${quoted(page.title || "page")}`, ...lines].join("\n");
  const { title, url, ready_state } = page;
  return { snapshot, title, url, ready_state, page, refs: entries.length ? refs : undefined };
}

/** The fields that `snapshot_after` adds to a result. */
export async function snapshotAfter(call: Call): Promise<Result> {
  const { params } = call;
  if (!params.boolean("snapshot_after")) return {};
  try {
    const { snapshot, refs, title, url } = await takeSnapshot(call, {
      interactive: params.boolean("snapshot_interactive") ?? true,
      maxDepth: Math.max(0, params.integer("snapshot_max_depth") ?? 10),
      selector: params.string("snapshot_selector"),
    });
    return { post_action_snapshot: snapshot, post_action_refs: refs, post_action_title: title, post_action_url: url };
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    return { post_action_snapshot_error: { code: error.code, message: error.message } };
  }
}

export const SNAPSHOT_METHODS: Methods = {
  "browser.snapshot": onTab((call) =>
    takeSnapshot(call, {
      interactive: call.params.boolean("interactive") ?? false,
      maxDepth: Math.max(0, call.params.integer("max_depth", "maxDepth") ?? 12),
      selector: call.params.string("selector"),
    })
  ),
};
