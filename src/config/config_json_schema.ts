/** The JSON Schema of `tabspec.json`, for editors. The build writes it to dist/. */
import * as z from "zod";
import { type Config, configSchema } from "./config.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const DESCRIPTIONS: Record<keyof Config, string> = {
  $schema: "Where editors find this schema.",
  specs: 'The files, folders or globs that run when no path is given. By default, "specs".',
  driver: "Which browser runs the specs: headless Chromium (the default), or cmux's browser pane.",
  cmuxSocket: "cmux's socket. By default, it is found as cmux's own CLI finds it.",
  site: "A folder to serve on loopback as the base URL. Not together with baseUrl.",
  siteMounts: "More folders for site, by the URL path at which they are served.",
  baseUrl: "Where relative URLs go. Not together with site.",
  out: "The run folder. By default, a new one under .tabspec/runs/.",
  reporters: "list (the default), json, junit or github, each to standard output or as name=file.",
  timeout: "Milliseconds for a spec. By default, 30000.",
  actionTimeout: "Milliseconds for an action or an expect. By default, 5000.",
  workers: "Specs at a time. By default, one more than the cores and at most 8; on cmux, 1.",
  grep: "Run only specs whose id or tags match this regular expression.",
  grepInvert: "Leave out specs whose id or tags match this regular expression.",
  params: "Values that scripts see as params.",
  headed: "Show the browser. Needs full Chrome or Chromium, and a display.",
  browser: "The executable of Chrome or Chromium. By default, it is found.",
  browserSandbox: "false starts Chromium without its own sandbox, where the system does not allow one.",
  viewport: "The size of each tab. By default, 1280 by 720 at scale 1.",
  screenshotDir: "Where screenshots without save go. By default, the run folder.",
  memoryLimit: "MiB for a script. By default, 1024.",
  permissions: "What scripts may reach beyond the browser and the workspace's files. By default, nothing.",
  approvals: "By glob, whether reading a file is allowed, asked about or denied.",
  speculate: "false reads nothing, and starts no browser, ahead of the script.",
  maxInFlight: "Speculative reads at a time, for each spec. By default, 2.",
  seed: "Fixes the page's Math.random.",
  clock: "Fixes the page's Date: a time such as 2030-01-31T12:00:00Z, or milliseconds since the epoch.",
  volatile: "Regular expressions for text that changes from run to run. Digests leave it out.",
  cache: "Reuse passed results whose evidence still holds.",
  cacheLimit: "MiB for the cache. By default, 512.",
  keepRuns: "How many runs stay under .tabspec/runs/. By default, 50.",
  runsLimit: "MiB for the runs under .tabspec/runs/. By default, 512.",
  watch: "Keep running the specs whose evidence changes.",
  fullyParallel: "Run the tests of one module side by side.",
  retries: "Run a failed spec again, at most this often.",
  repeatEach: "Run each spec this many times.",
  maxFailures: "Start no more specs after this many have failed.",
  lastFailed: "Run only the specs that failed in the last run.",
  list: "Print the specs that would run, and run none.",
  shard: "Run only the i-th of n parts, as in 2/4.",
  shardBy: "An earlier run, by whose durations the shards are balanced.",
  connect: "Use the running browser at this DevTools URL.",
  webServer: "A server to start for the run, or a list of them.",
  record: "Write each spec's traffic to this folder as HAR.",
  replay: "Answer every request from the HAR files in this folder.",
  ignoreParams: "Query parameters that recordings ignore.",
  ignoreFields: "JSON fields that recordings ignore.",
  allowHosts: "Let pages reach only these hosts and the base URL.",
  secrets: "The environment variables that secret(name) gives. Their values are kept out of all output.",
  redact: "false records credential headers and typed passwords as they are.",
  snapshotDir: "Where visual baselines go. By default, beside the spec.",
  updateSnapshots: "Write the baselines that are missing or different.",
  screenshotTolerance: "Defaults for toHaveScreenshot.",
  failOnPageError: "Fail a spec whose page throws an uncaught error.",
};

const NESTED_DESCRIPTIONS: Record<string, string> = {
  "viewport.width": "In CSS pixels.",
  "viewport.height": "In CSS pixels.",
  "viewport.deviceScaleFactor": "Device pixels for each CSS pixel.",
  "permissions.read": "Paths that scripts may read.",
  "permissions.write": "Paths that scripts may write.",
  "permissions.env": "Environment variables that scripts may read.",
  "permissions.net": "Hosts that scripts may connect to themselves.",
  "permissions.run": "Commands that scripts may run.",
  "permissions.sys": "Facts about the system that scripts may ask for, by Deno's names.",
  "permissions.import": "Hosts that specs may import from.",
  "screenshotTolerance.threshold": "How far two colours may be apart and still match, from 0 to 1.",
  "screenshotTolerance.maxDiffPixels": "How many pixels may differ.",
  "screenshotTolerance.maxDiffPixelRatio": "What share of the pixels may differ, from 0 to 1.",
  "failOnPageError.allow": "Regular expressions for the errors that do not count.",
  "webServer.command": "The shell command that starts the server.",
  "webServer.name": "What messages call the server.",
  "webServer.url": "The server is ready once this answers. Give either url or port.",
  "webServer.port": "The server is ready once this accepts connections. Give either url or port.",
  "webServer.timeout": "Milliseconds for the server to get ready.",
  "webServer.cwd": "Where the command runs. By default, the workspace.",
  "webServer.env": "More environment variables for the command.",
  "webServer.reuseExistingServer": "Use a server that is running there already.",
  "webServer.gracefulShutdown": "How the server is asked to stop before it is killed.",
  "webServer.gracefulShutdown.signal": "The signal that asks it.",
  "webServer.gracefulShutdown.timeout": "Milliseconds for it to stop.",
};

function describe(schema: Schema, path: string[] = []): void {
  const texts: Record<string, string> = { ...DESCRIPTIONS, ...NESTED_DESCRIPTIONS };
  for (const form of [...schema.anyOf ?? [], schema.items].flat()) if (typeof form === "object") describe(form, path);
  for (const [key, property] of Object.entries(schema.properties ?? {})) {
    if (typeof property !== "object") continue;
    property.description = texts[[...path, key].join(".")];
    describe(property, [...path, key]);
  }
}

export function configJsonSchema(): Schema {
  // Draft 7 is the newest that all editors read in full.
  const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
  // A lone server is made a list before it is checked, which zod cannot see.
  const servers = schema.properties!.webServer as Schema;
  schema.properties!.webServer = { anyOf: [servers.items as Schema, servers] };
  describe(schema);
  return { title: "tabspec.json", allowComments: true, allowTrailingCommas: true, ...schema };
}
