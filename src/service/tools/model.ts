/** What the server and the pages both know of tools. It holds no code of either. */
import type { Json } from "../../base/value_codec.ts";
import type { SpecStatus } from "../../evidence/record.ts";
import type { RunView } from "../http/service.ts";

/** Never `allow-same-origin`. Without `allow-forms`, a form gets no `submit` event; the CSP stops it from posting. */
export const SANDBOX = "allow-scripts allow-forms";

/** The element that holds the default form's `FormModel`. */
export const FORM_ELEMENT = "tool-form";

export type Params = Record<string, Json>;

export interface FormModel {
  title: string;
  params: Params;
}

/** A line of `GET /api/tools`. */
export interface ToolSummary extends FormModel {
  id: string;
  url: string;
  spec: string;
  hasPage: boolean;
  mountedAt: string;
}

export interface ToolTest {
  title: string;
  status: SpecStatus;
  durationMs: number;
  error?: string;
}

/** All that a tool's page learns of a run. */
export interface ToolRun
  extends
    Pick<RunView, "id" | "status" | "queued" | "exitCode" | "value" | "output" | "error" | "startedAt" | "durationMs"> {
  /** The result of a test file, which has no value. Absent for a script, and until the run has ended. */
  tests?: ToolTest[];
  /** The pictures that the spec displayed. */
  images: { mimeType: string; data: string }[];
}

export interface WaitOptions {
  /** Milliseconds between looks. */
  interval?: number;
  intervalMs?: number;
  signal?: AbortSignal;
  /** Called with each look, the last one too. */
  onUpdate?(run: ToolRun): void;
}

export interface ToolClient {
  run(params?: Params): Promise<{ id: string; status: "running" }>;
  get(id: string): Promise<ToolRun>;
  cancel(id: string): Promise<ToolRun>;
  wait(id: string, options?: WaitOptions): Promise<ToolRun>;
  runAndWait(params?: Params, options?: WaitOptions): Promise<ToolRun>;
}

/** The `owner` of a tool's runs. */
export function ownerOf(toolId: string): string {
  return `tool:${toolId}`;
}
