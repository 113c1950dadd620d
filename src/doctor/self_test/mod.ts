/** `doctor --self-test`: holds whatever is on cmux's socket to what the driver expects of it. */
import * as z from "zod";
import { Progress } from "../../base/progress.ts";
import { VERSION } from "../../base/version.ts";
import { Browser } from "../../browser/browser.ts";
import { type BackendSettings, createBackend } from "../../drivers/backends.ts";
import type { WayChoice } from "../../tab/capabilities.ts";
import { probe, type Traits } from "../../drivers/cmux/probe.ts";
import { CmuxError, connectCmux } from "../../drivers/cmux/socket/mod.ts";
import { Stay } from "../../drivers/cmux/stay.ts";
import type { CmuxWay } from "../../tab/capabilities.ts";
import { DEFAULT_VIEWPORT } from "../../tab/viewport.ts";
import { ASSUMPTIONS } from "./assumptions.ts";
import { cookieCheck, layoutChecks, readCookies, readLayout } from "./belongings.ts";
import { type Check, describeError, perform } from "./check.ts";
import { Report } from "./report.ts";
import { type Site, startSite } from "./site.ts";
import { WAY_CHECKS, type WayStage } from "./way_checks.ts";

const STEP_TIMEOUT_MS = 30_000;
const WAY_NAMES: Record<CmuxWay, string> = { methods: "the methods", repl: "the REPL" };

export type SelfTestSettings = BackendSettings & { cmuxSocket?: string; cmuxWay: WayChoice };

interface Session {
  settings: SelfTestSettings;
  stay: Stay;
  site: Site;
  report: Report;
  signal: AbortSignal;
}

async function within<T>(signal: AbortSignal | undefined, work: (progress: Progress) => Promise<T>): Promise<T> {
  using progress = new Progress(signal, STEP_TIMEOUT_MS);
  return await work(progress);
}

/** A part that cannot even begin is one failure, and the rest goes on. */
async function part<T>({ report, signal }: Session, title: string, work: () => Promise<T>): Promise<T | undefined> {
  if (signal.aborted) return;
  report.heading(title);
  try {
    return await work();
  } catch (error) {
    if (!signal.aborted) report.add({ verdict: "failed", name: "setting up", got: describeError(error) });
  }
}

/** Being listed is not enough: a build may lack the REPL's runtime. */
function whyNoRepl(progress: Progress, { client }: Stay): Promise<string | undefined> {
  return client.request(progress, "browser.repl.eval", { code: "1" }, z.object({ ok: z.boolean() })).then(
    ({ ok }) => ok ? undefined : "its first cell failed",
    (error) => error instanceof CmuxError ? `cmux answers ${error.code}` : Promise.reject(error),
  );
}

async function describeCmux(progress: Progress, { stay, report }: Session): Promise<Traits> {
  const ask = <T>(method: string, result: z.ZodType<T>) => stay.client.request(progress, method, {}, result);
  const program = await ask("system.identify", z.object({ bundle_identifier: z.string().nullish() }));
  const { access_mode: mode } = await ask("system.capabilities", z.object({ access_mode: z.string() }));
  report.line(`program: ${program.bundle_identifier ?? "not told"}, access mode ${mode}`);
  const traits = await probe(progress, stay);
  report.line(`engine: ${traits.userAgent}`);
  const features = Object.entries({
    "profiles": traits.hasProfiles,
    "an isolated world": traits.canIsolateScripts,
    "trusted keys": traits.hasTrustedKeys,
    "httpOnly": traits.hasHttpOnly,
    "set_input_files": traits.methods.has("browser.set_input_files"),
    "real dialogs": traits.hasRealDialogs,
  });
  const named = (isThere: boolean) => features.filter(([, has]) => has === isThere).map(([name]) => name).join(", ");
  report.line(`has: ${[`${traits.methods.size} methods`, named(true)].filter(Boolean).join(", ")}`);
  if (named(false)) report.line(`lacks: ${named(false)}`);
  return traits;
}

async function checkAssumptions({ stay, site, report, signal }: Session, traits: Traits): Promise<void> {
  await using owned = new AsyncDisposableStack();
  const profile = traits.hasProfiles && owned.adopt(await stay.profiles.create(), (name) => stay.profiles.delete(name));
  const surface = owned.use(await (profile ? stay.profiles.openIn(profile) : stay.panes.open({})));
  for (const check of ASSUMPTIONS) report.add(await perform(check, { stay, surface, site, traits }, signal));
}

function onFreshForm(check: Check<WayStage>): Check<WayStage> {
  return {
    ...check,
    async run(acting) {
      await acting.tab.navigation.go(acting.progress, new URL(acting.site.origin), "load");
      return await check.run(acting);
    },
  };
}

async function checkWay({ settings, stay, site, report, signal }: Session, way: CmuxWay): Promise<void> {
  const lack = way === "repl" && await within(signal, (progress) => whyNoRepl(progress, stay));
  if (lack) {
    return report.add({ verdict: settings.cmuxWay === way ? "failed" : "lacking", name: WAY_NAMES[way], remark: lack });
  }
  const chosen: SelfTestSettings = { ...settings, cmuxWay: way };
  await using backend = await createBackend(chosen);
  await using browser = new Browser(backend);
  const options = {
    baseUrl: site.origin,
    servesBaseUrl: false,
    viewport: DEFAULT_VIEWPORT,
    initScripts: [],
    checkFileUrl() {},
  };
  let context;
  for (const check of WAY_CHECKS) {
    context ??= await within(signal, (progress) => browser.newContext(progress, options));
    const outcome = await perform(onFreshForm(check), { stay, site, context, tab: context.firstTab }, signal);
    report.add(outcome);
    if (outcome.verdict !== "failed") continue;
    // The tab may be stuck, which would fail all the rest.
    await context[Symbol.asyncDispose]();
    context = undefined;
  }
}

/**
 * @param signal Ends it early. What it has added to cmux is still taken away, and that is still checked.
 * @returns Whether no check failed.
 * @throws {EnvironmentError} If cmux is away, or turns us away.
 */
export async function selfTest(
  settings: SelfTestSettings,
  write: (text: string) => void,
  signal: AbortSignal,
): Promise<boolean> {
  await using stay = new Stay(await connectCmux({ socket: settings.cmuxSocket }));
  await using site = await startSite();
  await stay.clearLeftovers();
  const ownChecks = layoutChecks(await within(undefined, (progress) => readLayout(progress, stay)));
  const report = new Report(write);
  const session = { settings, stay, site, report, signal };
  report.line(`tabspec ${VERSION} self-test of cmux, on ${Deno.build.os} ${Deno.osRelease()} ${Deno.build.arch}`);

  // A probe that is cut short could leave its sample cookie behind.
  const traits = await part(session, "Probed", () =>
    within(undefined, async (progress) => {
      const traits = await describeCmux(progress, session);
      ownChecks.unshift(cookieCheck(await readCookies(progress, stay, traits.hasProfiles), traits.hasProfiles));
      return traits;
    }));
  if (traits) {
    await part(session, "What the driver assumes", () => checkAssumptions(session, traits));
    await stay.profiles.restoreDefault();
    for (const way of settings.cmuxWay === "auto" ? ["methods", "repl"] as const : [settings.cmuxWay]) {
      await part(session, `By ${WAY_NAMES[way]}`, () => checkWay(session, way));
    }
  }

  report.heading("Left as they were");
  await stay.profiles.restoreDefault();
  for (const check of ownChecks) report.add(await perform(check, { stay }));
  const counts = Object.entries(report.counts).map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  report.heading(signal.aborted ? `Interrupted after ${counts}` : counts);
  return !report.counts.failed;
}
