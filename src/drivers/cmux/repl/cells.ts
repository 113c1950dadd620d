/** Runs one cell in cmux's REPL, and reads what it printed. */
import * as z from "zod";
import { TabspecError } from "../../../base/errors.ts";
import type { Progress } from "../../../base/progress.ts";
import { MARKS } from "../../../page/repl/wire.ts";
import type { CmuxClient, RequestOptions } from "../socket/mod.ts";

/** What the names of our sessions begin with. */
export const SESSION_PREFIX = "tabspec-";

const cellResult = z.object({
  ok: z.boolean(),
  output: z.array(z.object({ text: z.string() })),
  error: z.string().optional(),
});

export interface Cell {
  code: string;
  /** Without it, the session ends with the cell. */
  session?: string;
  workspace_id?: string;
  caller_workspace_id?: string;
}

/** @returns What stands between the marks of the line that the cell printed. */
export async function runCell(
  progress: Progress,
  client: CmuxClient,
  cell: Cell,
  options?: RequestOptions,
): Promise<{ piece: string; hasMore: boolean }> {
  const params = { ...cell, max_output: 0 };
  const { ok, output, error } = await client.request(progress, "browser.repl.eval", params, cellResult, options);
  const line = output.find(({ text }) => text.startsWith(MARKS.start))?.text.trimEnd();
  const mark = [MARKS.more, MARKS.end].find((mark) => line?.endsWith(mark));
  if (!ok || !line || !mark) throw new TabspecError(`cmux's REPL has failed: ${error ?? "its answer is incomplete"}`);
  return { piece: line.slice(MARKS.start.length, -mark.length), hasMore: mark === MARKS.more };
}
