/** cmux has no version field, so we try what it can do. */
import * as z from "zod";
import { EnvironmentError } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";
import type { CmuxClient } from "./socket/mod.ts";
import { hasCode, Surface } from "./surface.ts";

export interface Traits {
  /** `open_split` honours a profile. */
  hasProfiles: boolean;
  /** `eval` falls back to an isolated world. */
  canIsolateScripts: boolean;
  userAgent: string;
}

const anyValue = z.object({ value: z.unknown(), content_world: z.string().optional() });

/** Throws in the page's world only: the mark on the DOM is there for the second run. */
const FALLBACK_PROBE = `if (document.documentElement.toggleAttribute("data-tabspec-probe")) throw "unsafe-eval"; 1`;

const PAGE_MARK = "__tabspecProbe";

export async function probe(progress: Progress, client: CmuxClient): Promise<Traits> {
  // An older cmux ignores the profile, and opens a surface all the same.
  const stray = await Surface.open(client, { profile: `tabspec-none-${crypto.randomUUID()}` })
    .catch((error) => hasCode(error, "invalid_params") ? undefined : Promise.reject(error));
  await using surface = stray ?? await Surface.open(client, {});
  return { hasProfiles: !stray, ...await probeScripts(progress, surface, FALLBACK_PROBE) };
}

/** A surface of our own could hide the user's. Theirs may have any CSP, and its DOM is not ours to mark. */
export async function probeBorrowed(progress: Progress, surface: Surface): Promise<Traits> {
  await surface.holds(progress, `self.${PAGE_MARK} = true`);
  const found = await probeScripts(progress, surface, `if (self.${PAGE_MARK}) throw "unsafe-eval"; 1`);
  await surface.holds(progress, `delete self.${PAGE_MARK}`);
  return { hasProfiles: false, ...found };
}

async function probeScripts(progress: Progress, surface: Surface, fallbackProbe: string) {
  const evaluate = (script: string) => surface.request(progress, "browser.eval", { script }, anyValue);
  const { value: userAgent } = await evaluate("Promise.resolve(navigator.userAgent)");
  if (typeof userAgent !== "string") {
    throw new EnvironmentError("Cannot use this cmux: its eval does not await promises", {
      next: "Update cmux to 0.62 or later",
    });
  }
  const fallback = await evaluate(fallbackProbe).catch((error) =>
    hasCode(error, "js_error") ? undefined : Promise.reject(error)
  );
  return { canIsolateScripts: fallback?.content_world === "isolated", userAgent };
}
