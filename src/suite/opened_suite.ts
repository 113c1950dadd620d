/** A suite whose config has been read, in the process that also lists its tests and runs its reporters. */
import { dirname, join, resolve } from "node:path";
import { assetText } from "../base/assets.ts";
import { UsageError } from "../base/errors.ts";
import { Progress } from "../base/progress.ts";
import { statOf } from "../base/stat_of.ts";
import { VERSION } from "../base/version.ts";
import { MODULE_VOCABULARY } from "../calls/dialects.ts";
import { findPlaywrightConfig } from "../config/config.ts";
import { redactorFor } from "../config/redaction.ts";
import { driverNamed } from "../drivers/backends.ts";
import type { ConfigFacts, Environment, Listing, Opening } from "../protocol/suite.ts";
import type { SuiteEvent } from "../protocol/suite_events.ts";
import { scriptErrorRecord } from "../spec/error_record.ts";
import { changedFiles } from "./changed_files.ts";
import { readLastFailed } from "./last_run.ts";
import type { SuiteOptions } from "./options.ts";
import { SuiteCodeError, SuiteProcess } from "./process.ts";
import { chooseProjects } from "./projects.ts";
import { refuseAny } from "./refusals.ts";
import { sourcesOf } from "./sources.ts";

function findConfig(given = "."): Pick<Opening, "configFile" | "configDir"> {
  const [path, found] = [resolve(given), statOf(given)];
  if (!found) {
    throw new UsageError(`Cannot read the config ${given}: there is no such file`, { next: "Correct --config" });
  }
  if (found.isDirectory) return { configFile: findPlaywrightConfig([path]), configDir: Deno.realPathSync(path) };
  return { configFile: Deno.realPathSync(path), configDir: dirname(Deno.realPathSync(path)) };
}

/** A team that tries us has no line for it in their own `.gitignore`. A checkout may be read-only. */
async function ignoredFolder(path: string): Promise<string> {
  await Deno.mkdir(path, { recursive: true })
    .then(() => Deno.writeTextFile(join(path, ".gitignore"), "*\n", { createNew: true }))
    .catch(() => {});
  return path;
}

export class OpenedSuite implements AsyncDisposable {
  /** As the config, the web servers and the global setup have left it. */
  env: Environment;
  /** Those that were asked for, by their place in the config. */
  projects: number[] = [];
  /** The ids of the tests to which `--last-failed` narrows the run. */
  lastFailed: Set<string> | undefined;
  readonly #redact: (text: string) => string;

  private constructor(
    readonly options: SuiteOptions,
    readonly main: SuiteProcess,
    readonly opening: Opening,
    readonly facts: ConfigFacts,
  ) {
    this.env = facts.env;
    const redactor = redactorFor(options.settings);
    this.#redact = (text) => redactor.secrets.size ? redactor.prose(text) : text;
  }

  /** @throws {UsageError} With the file and line of what is wrong with the config. */
  static async open(options: SuiteOptions): Promise<OpenedSuite> {
    const { settings, overrides, argv, signal } = options;
    const place = findConfig(options.config);
    const ourFolder = await ignoredFolder(join(settings.workspace.root, ".tabspec"));
    await using owned = new AsyncDisposableStack();
    const main = owned.use(new SuiteProcess("main", Deno.env.toObject()));
    const opening: Opening = {
      ...{ ...place, overrides, argv, version: VERSION, vocabulary: MODULE_VOCABULARY, params: settings.params },
      secrets: [...redactorFor(settings).secrets],
      engine: driverNamed(settings.driver).capabilities.engine,
      devices: (await import("../drivers/headless/devices.ts")).knownDevices(),
      cacheDir: join(ourFolder, "compiled"),
      matchers: assetText("sandbox_matchers.js"),
      keepsEvidence: !!settings.cache,
    };
    using progress = new Progress(signal);
    const facts = await progress.race(main.ask("open", opening)).catch((error) => {
      throw explainCodeError(
        error,
        `Cannot load ${settings.workspace.nameOf(place.configFile ?? place.configDir)}`,
        options,
      );
    });
    refuseAny(facts.refusals, settings.workspace);
    const suite = new OpenedSuite(options, main, opening, facts);
    suite.projects = chooseProjects(facts.projects, options);
    if (options.lastFailed) suite.lastFailed = await readLastFailed(suite);
    owned.move();
    return suite;
  }

  async list(): Promise<Listing> {
    const { options, projects, env, facts } = this;
    const { grep, grepInvert, withoutDependencies, onlyChanged, projectsOrFilters, signal } = options;
    const filters = [
      ...options.filters,
      ...projectsOrFilters.filter((text) => !facts.projects.some(({ name }) => name === text)),
    ];
    const changed = onlyChanged === undefined ? undefined : await changedFiles(onlyChanged, this.opening.configDir);
    using progress = new Progress(signal);
    return await progress.race(
      this.main.ask("list", { projects, filters, grep, grepInvert, changed, withoutDependencies, env }),
    )
      .catch((error) => Promise.reject(explainCodeError(error, "Cannot list the tests", options)));
  }

  async openReporters(isListing: boolean): Promise<void> {
    await this.main.ask("openReporters", isListing).catch((error) => {
      throw error instanceof SuiteCodeError ? new UsageError(error.message) : error;
    });
  }

  /** Reporters write what they are told to files and terminals, so they are told no secret. */
  readonly report = (told: SuiteEvent, workers?: number): void => {
    const event = JSON.parse(
      JSON.stringify(told),
      (key, value) =>
        typeof value !== "string" ? value : key === "base64" ? this.#redactBytes(value) : this.#redact(value),
    );
    this.main.send({ type: "report", event, workers });
  };

  #redactBytes(base64: string): string {
    return redactorFor(this.options.settings).body(Uint8Array.fromBase64(base64)).toBase64();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.main[Symbol.asyncDispose]();
  }
}

function explainCodeError(error: unknown, what: string, { settings: { workspace } }: SuiteOptions): unknown {
  if (!(error instanceof SuiteCodeError)) return error;
  const { message, file, line, codeFrame } = scriptErrorRecord(error.failure, sourcesOf([], workspace), workspace);
  const cause = message.replace(/\nRequire stack:.*/s, "");
  return new UsageError([`${what}: ${cause}`, file && `at ${file}:${line}`, codeFrame].filter(Boolean).join("\n"));
}
