/** The part of the API of cmux's REPL that we use. */
import type { Dialog } from "../dialog_policy.ts";

export interface ReplTabs {
  open(url: string, options: { background: boolean }): Promise<ReplPage>;
  use(id: string): Promise<unknown>;
  get(id: string): ReplPage | Promise<ReplPage>;
}

export interface ReplDialog {
  type(): Dialog["type"];
  message(): string;
  defaultValue(): string;
  accept(text?: string): Promise<void>;
  dismiss(): Promise<void>;
}

interface ReplEvents {
  crash: unknown;
  close: unknown;
  popup: ReplPage;
  dialog: ReplDialog;
  filechooser: { cancel(): Promise<void> };
  response: { url(): string; status(): number };
  requestfailed: { url(): string; resourceType(): string };
  download: { url(): string; suggestedFilename(): string; path(): Promise<string>; failure(): Promise<string | null> };
}

export interface ReplPage {
  id: string;
  url(): string;
  /**
   * Private, and so checked by the probe. The public API has no isolated world and no frame ids, keeps modifier keys
   * by itself, and asks the page more after each input and navigation.
   */
  _session: { call(name: string, params: Record<string, unknown>): Promise<unknown> };
  on<Name extends keyof ReplEvents>(name: Name, listener: (event: ReplEvents[Name]) => void): void;
  screenshot(): Promise<{ toString(encoding: "base64"): string }>;
  setViewportSize(size: { width: number; height: number }): Promise<void>;
  context(): { cookies(): Promise<unknown[]>; addCookies(cookies: unknown[]): Promise<void> };
}
