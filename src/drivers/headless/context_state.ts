import type { DialogPolicy } from "../../page/dialog_policy.ts";
import type { ContextOptions } from "../../tab/driver.ts";
import type { Interceptor } from "../../tab/interception.ts";
import type { CoverageRecorder } from "./coverage.ts";
import type { Downloads } from "./downloads.ts";
import type { Chromium } from "./launch.ts";
import type { SessionSetup } from "./session_setup.ts";

/** What the tabs of one context share. */
export interface ContextState {
  readonly chromium: Chromium;
  readonly options: ContextOptions;
  readonly downloads: Downloads;
  readonly coverage: CoverageRecorder | undefined;
  /** Kept if its tab may serve another spec. */
  readonly footprint: { block(obstacle: string): void } | undefined;
  readonly setup: SessionSetup;
  readonly interceptor: Interceptor | undefined;
  /** Set once a `file:` page is opened, since only such a page can ask for files. */
  readonly guardsFiles: boolean;
  /** Undefined until it is first asked for. */
  readonly bypassesCache: boolean | undefined;
  dialogPolicy: DialogPolicy;
  guardFiles(): Promise<void>;
  allowLoopback(): Promise<void>;
}
