/** cmux has no version field, and its features came one by one. So we try each. */
import * as z from "zod";
import { EnvironmentError } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";
import { probeHttpOnly } from "./cookies.ts";
import { CmuxError } from "./socket/mod.ts";
import type { Stay } from "./stay.ts";
import { anyResult, hasCode, type Surface } from "./surface.ts";

export interface Traits {
  /** `open_split` honours a profile. */
  hasProfiles: boolean;
  /** `eval` falls back to an isolated world. */
  canIsolateScripts: boolean;
  /** `press`, `keydown` and `keyup` send native keys. */
  hasTrustedKeys: boolean;
  /** `dialog.accept` answers the dialog that blocks the page. */
  hasRealDialogs: boolean;
  hasHttpOnly: boolean;
  /** What cmux lists, which includes some that only refuse. */
  methods: ReadonlySet<string>;
  userAgent: string;
}

const capabilities = z.object({ methods: z.array(z.string()) });
const anyValue = z.object({ value: z.unknown(), content_world: z.string().optional() });

/** Throws in the page's world only: the mark on the DOM is there for the second run. */
const FALLBACK_PROBE = `if (document.documentElement.toggleAttribute("data-tabspec-probe")) throw "unsafe-eval"; 1`;

const PAGE_MARK = "__tabspecProbe";

const FIELD = `document.querySelector("input")`;
const ADD_FIELD = `document.documentElement.append(document.createElement("input")); ${FIELD}.focus(); 1`;
const KEY_PATIENCE_MS = 1000;

export async function probe(progress: Progress, stay: Stay): Promise<Traits> {
  const { surface: opened, hasProfiles } = await openSurface(stay);
  await using surface = opened;
  const common = await probeCommon(progress, surface, FALLBACK_PROBE);
  const hasTrustedKeys = await probeKeys(progress, surface);
  return { ...common, hasProfiles, hasTrustedKeys, hasRealDialogs: await probeDialogs(progress, surface) };
}

/**
 * A surface of our own would shrink the user's. Theirs may have any CSP, its DOM is not ours to mark, and it must not
 * get a key or cmux's dialog hooks.
 */
export async function probeBorrowed(progress: Progress, surface: Surface): Promise<Traits> {
  await surface.holds(progress, `self.${PAGE_MARK} = true`);
  const found = await probeCommon(progress, surface, `if (self.${PAGE_MARK}) throw "unsafe-eval"; 1`);
  await surface.holds(progress, `delete self.${PAGE_MARK}`);
  return { ...found, hasProfiles: false, hasTrustedKeys: false, hasRealDialogs: false };
}

async function openSurface({ panes, profiles }: Stay): Promise<{ surface: Surface; hasProfiles: boolean }> {
  const unlessRefused = (error: unknown) => hasCode(error, "invalid_params") ? undefined : Promise.reject(error);
  // An older cmux ignores the profile, and opens a surface all the same.
  const stray = await panes.open({ profile: `tabspec-none-${crypto.randomUUID()}` }).catch(unlessRefused);
  // A remote workspace refuses every profile.
  const chosen = stray ? undefined : await profiles.openInDefault().catch(unlessRefused);
  return { surface: stray ?? chosen ?? await panes.open({}), hasProfiles: !!chosen };
}

/** What cmux refuses to try, it lacks. */
function asLacking(error: unknown): false {
  if (error instanceof CmuxError) return false;
  throw error;
}

/** A synthetic key types nothing. */
async function probeKeys(progress: Progress, surface: Surface): Promise<boolean> {
  const watch = `self.seen = new Promise((resolve) => {
    addEventListener("keyup", ({ isTrusted }) => resolve(isTrusted && ${FIELD}.value === "a"));
    setTimeout(resolve, ${KEY_PATIENCE_MS}, false);
  });`;
  try {
    await surface.request(progress, "browser.eval", { script: watch + ADD_FIELD }, anyResult);
    await surface.request(progress, "browser.press", { key: "a" }, anyResult);
    return (await surface.request(progress, "browser.eval", { script: "self.seen" }, anyValue, true)).value === true;
  } catch (error) {
    return asLacking(error);
  }
}

/** A cmux that cannot answer a real dialog replaces the page's functions when it is first asked to. */
async function probeDialogs(progress: Progress, surface: Surface): Promise<boolean> {
  const evaluate = (script: string) => surface.request(progress, "browser.eval", { script }, anyValue, true);
  await evaluate("self.promptBefore = prompt; 1");
  const isAsked = await surface.request(progress, "browser.dialog.dismiss", {}, anyResult, true)
    .catch((error) => error instanceof CmuxError ? error.code === "not_found" : Promise.reject(error));
  return !!isAsked && (await evaluate("self.promptBefore === prompt")).value === true;
}

async function probeCommon(progress: Progress, surface: Surface, fallbackProbe: string) {
  const scripts = await probeScripts(progress, surface, fallbackProbe);
  const { methods } = await surface.client.request(progress, "system.capabilities", {}, capabilities, {
    repeatable: true,
  });
  return {
    ...scripts,
    methods: new Set(methods),
    hasHttpOnly: await probeHttpOnly(progress, surface).catch(asLacking),
  };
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
