/**
 * Every setting, once. Flags, help, the config's schema and types, the library's options, the record, the cache's key,
 * what shards must agree in and the reference all follow from these rows. After a change, run `npm run docs`.
 */
import * as z from "zod";
import { EVERYWHERE, pathSchema, regExpSchema, type Setting, setting, SPEC_COMMANDS } from "../base/setting.ts";
import { volatileRuleSchema } from "../evidence/volatile.ts";
import { DEFAULT_DRIVER, DRIVERS, type RegisteredDriver } from "../drivers/backends.ts";
import { DEFAULT_VIEWPORT, viewportSchema } from "../tab/viewport.ts";
import { MAX_DEFAULT_WORKERS, WORKER_MIB } from "./default_workers.ts";
import { permissionsSchema } from "./permissions.ts";
import {
  hostPatternSchema,
  instantSchema,
  parseParams,
  reporterSchema,
  shardSchema,
  timeSchema,
  toleranceSchema,
} from "./schemas.ts";
import { webServerSchema } from "./web_server.ts";

/** Recorded at its default too. */
const always = (value: unknown) => value;
/** The record has it in a form or a field of its own. */
const elsewhere = () => undefined;
const whileReplaying = (value: unknown, { isReplay }: { isReplay: boolean }) => isReplay ? value : undefined;

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

function merge<Parts>(parts: object[]): Intersection<Parts> {
  return Object.assign({}, ...parts);
}

/** By the reference's headings. */
export const SETTING_GROUPS = {
  "Choosing specs": {
    specs: setting({
      schema: z.union([pathSchema.transform((one) => [one]), z.array(pathSchema).min(1)]),
      default: ["specs"],
      help: "The files, folders or globs that run when no path is given",
      countsIn: [],
      library: "run",
    }),
    grep: setting({
      schema: regExpSchema,
      flag: { name: "grep", value: "<regexp>", commands: ["run", "stabilize", "parity", "bench", "mcp"] },
      help: "Run only specs whose id or tags match",
      countsIn: [],
      library: "run",
      rerun: "unset",
    }),
    grepInvert: setting({
      schema: regExpSchema,
      flag: { name: "grep-invert", value: "<regexp>", commands: ["run", "stabilize", "parity", "bench", "mcp"] },
      help: "Leave out specs whose id or tags match",
      countsIn: [],
      library: "run",
      rerun: "unset",
    }),
    lastFailed: setting({
      schema: z.boolean(),
      flag: { name: "last-failed", commands: ["run"] },
      help: "Run only the specs that failed when they last ran",
      details: "A run that leaves one out does not clear it",
      countsIn: [],
      library: "run",
      rerun: "unset",
    }),
    shard: setting({
      schema: shardSchema,
      flag: { name: "shard", value: "<i/n>", commands: ["run"] },
      help: "Run only the i-th of n parts",
      details: "As in `2/4`. See [shards](ci.md#shards)",
      countsIn: [],
      library: "run",
      rerun: "unset",
    }),
    shardBy: setting({
      schema: pathSchema,
      flag: { name: "shard-by", value: "<run>", commands: ["run"] },
      help: "Balance the parts by the durations in this earlier run",
      countsIn: [],
      library: "run",
      rerun: "unset",
      isPath: true,
    }),
    list: setting({
      schema: z.boolean(),
      flag: { name: "list", commands: ["run"] },
      help: "Print the specs that would run, and run none",
      countsIn: [],
      library: { instead: "Use tabspec run --list" },
    }),
  },

  "Running specs": {
    timeout: setting({
      schema: timeSchema,
      default: 30_000,
      flag: { name: "timeout", value: "<ms>", commands: SPEC_COMMANDS },
      help: "Time for a spec",
      details: "In milliseconds",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
      toRecord: always,
    }),
    actionTimeout: setting({
      schema: timeSchema,
      default: 5000,
      flag: { name: "action-timeout", value: "<ms>", commands: SPEC_COMMANDS },
      help: "Time for an action",
      details: "In milliseconds. It is the time for an `expect` too",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
      toRecord: always,
    }),
    workers: setting({
      schema: z.number().int().min(1).max(64),
      defaultText: `cores + 1, at most ${MAX_DEFAULT_WORKERS}`,
      flag: { name: "workers", value: "<n>", commands: ["run", "stabilize", "parity", "mcp", "serve", "verify"] },
      help: "Specs at a time",
      details:
        `By default no more than one for each ${WORKER_MIB} MiB of memory, and on cmux 1. On Linux, up to half of the cores do not count while other programs keep them busy. With several workers, the specs that took longest last time begin first, as kept in \`.tabspec/durations.json\``,
      countsIn: [],
      library: "run",
    }),
    fullyParallel: setting({
      schema: z.boolean(),
      flag: { name: "fully-parallel", commands: ["run", "stabilize"] },
      help: "Run the tests of one file side by side",
      countsIn: EVERYWHERE,
      library: "run",
      rerun: "recorded",
    }),
    retries: setting({
      schema: z.number().int().min(0).max(100),
      flag: { name: "retries", value: "<n>", commands: ["run", "mcp"] },
      help: "Run a failed spec again, at most this often",
      details: "One that then passes is flaky",
      countsIn: ["shards"],
      library: "run",
    }),
    trace: setting({
      schema: z.enum(["on", "off", "retain-on-failure", "on-first-retry"]),
      flag: { name: "trace", value: "<mode>", commands: ["run", "serve"] },
      help: "Keep the page at every step: on, off, retain-on-failure or on-first-retry",
      details: "See [Page states](trace.md)",
      defaultText: "off",
      countsIn: ["cache"],
      library: "run",
    }),
    repeatEach: setting({
      schema: z.number().int().min(1).max(10_000),
      flag: { name: "repeat-each", value: "<n>", commands: ["run"] },
      help: "Run each spec this many times",
      countsIn: ["shards"],
      library: "run",
    }),
    maxFailures: setting({
      schema: z.number().int().min(0),
      flag: { name: "max-failures", value: "<n>", commands: ["run"] },
      help: "Start no more specs after this many have failed",
      countsIn: ["shards"],
      library: "run",
      rerun: "unset",
    }),
    failOnPageError: setting({
      schema: z.union([z.boolean(), z.strictObject({ allow: z.array(regExpSchema) })]),
      flag: { name: "fail-on-page-error", commands: SPEC_COMMANDS },
      help: "Fail a spec whose page throws an uncaught error",
      fields: {
        allow: "Regular expressions for the errors that do not count",
      },
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
    }),
    watch: setting({
      schema: z.boolean(),
      flag: { name: "watch", commands: ["run"] },
      help: "Keep running the specs whose evidence changes",
      countsIn: [],
      library: { instead: "Call run() again when files change" },
    }),
  },

  "The application": {
    site: setting({
      schema: pathSchema,
      flag: { name: "site", value: "<dir>", commands: SPEC_COMMANDS },
      help: "Serve this folder on loopback as the base URL",
      details: "It serves files only, by GET and HEAD. Not together with `baseUrl`",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
      isPath: true,
      toRecord: elsewhere,
    }),
    siteMounts: setting({
      schema: z.record(z.string().startsWith("/"), pathSchema),
      help: "More folders for the site, by the URL path at which they are served",
      details: 'As in `{ "/vendor/quill": "node_modules/quill/dist" }`',
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
      toRecord: elsewhere,
    }),
    baseUrl: setting({
      schema: z.url({ protocol: /^https?$/, error: "expected a URL such as http://localhost:3000" }),
      flag: { name: "base-url", value: "<url>", commands: [...SPEC_COMMANDS, "verify"] },
      help: "Where relative URLs go",
      details: "Not together with `site`. Shards may differ in its port on loopback",
      countsIn: ["cache", "shards"],
      library: "run and openTab",
      rerun: "unset",
    }),
    // What a server answers is evidence, however it was started.
    webServer: setting({
      schema: webServerSchema,
      help: "A server to start for the run, or a list of them",
      details: "See [starting your server](ci.md#starting-your-server)",
      fields: {
        "command": "The shell command that starts the server",
        "name": "What messages call the server",
        "url": "The server is ready once this answers. Give either `url` or `port`",
        "port": "The server is ready once this accepts connections. Give either `url` or `port`",
        "timeout": "Milliseconds for the server to get ready",
        "cwd": "Where the command runs. By default, the workspace",
        "env": "More environment variables for the command",
        "reuseExistingServer": "Use a server that is running there already",
        "gracefulShutdown": "How the server is asked to stop before it is killed",
        "gracefulShutdown.signal": "The signal that asks it",
        "gracefulShutdown.timeout": "Milliseconds for it to stop",
      },
      countsIn: [],
      library: "run and openTab",
      mayHoldToken: (given) => typeof (given ?? {}) === "object",
    }),
  },

  "What scripts get": {
    params: setting({
      schema: z.record(z.string(), z.json()),
      default: {},
      flag: { name: "param", value: "<k=v>", repeatable: true, commands: SPEC_COMMANDS, parse: parseParams },
      help: "A value for the script's params",
      details: "The config has them as one object, and flags add to it",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "unset",
      toRecord: elsewhere,
    }),
    ignoreHTTPSErrors: setting({
      schema: z.boolean(),
      flag: { name: "ignore-https-errors", commands: SPEC_COMMANDS },
      help: "Accept any certificate, such as a development server's own",
      details: "Headless only",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
    }),
    secrets: setting({
      schema: z.array(z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable")),
      default: [],
      flag: { name: "secret", value: "<NAME>", repeatable: true, commands: [...SPEC_COMMANDS, "verify"] },
      help: "Give secret(NAME) this environment variable",
      details: "Its value is [kept out of all output](secrets.md). Flags add to the config's list",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      toRecord: (names) => names.toSorted(),
    }),
    redact: setting({
      schema: z.boolean(),
      default: true,
      flag: { name: "no-redact", commands: SPEC_COMMANDS },
      help: "Record credential headers and typed passwords as they are",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
    }),
    permissions: setting({
      schema: permissionsSchema,
      default: {},
      help: "What scripts may reach beyond the browser and the workspace's files",
      details: "Each key is a list. See [the sandbox](sandbox.md)",
      fields: {
        read: "Paths that scripts may read",
        write: "Paths that scripts may write",
        env: "Environment variables that scripts may read",
        net: "Hosts that scripts may connect to themselves",
        run: "Commands that scripts may run",
        sys: "Facts about the system that scripts may ask for, by Deno's names",
        import: "Hosts that specs may import from",
      },
      countsIn: EVERYWHERE,
      library: "run and openTab",
    }),
    approvals: setting({
      schema: z.record(pathSchema, z.enum(["allow", "ask", "deny"])),
      default: {},
      help: "By glob, whether reading a file is allowed, asked about or denied",
      details: "See [evidence](evidence.md)",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      // The order of the rules matters, and an object's would be lost.
      toRecord: (rules) => Object.entries(rules),
    }),
    memoryLimit: setting({
      schema: z.number().int().min(64),
      default: 1024,
      help: "MiB for a script",
      countsIn: ["cache", "shards"],
      library: "run and openTab",
    }),
  },

  "Network": {
    // While recording, a request that a route has changed is in the record twice.
    record: setting({
      schema: pathSchema,
      flag: { name: "record", value: "<dir>", commands: ["run"] },
      help: "Write each spec's traffic to this folder as HAR",
      details: "See [network](network.md)",
      countsIn: ["cache"],
      library: "run",
      rerun: "unset",
      isPath: true,
    }),
    replay: setting({
      schema: pathSchema,
      flag: { name: "replay", value: "<dir>", commands: [...SPEC_COMMANDS, "verify"] },
      help: "Answer every request from the HAR files in this folder",
      details: "Not together with `record`",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
      isPath: true,
    }),
    ignoreParams: setting({
      schema: z.array(z.string().min(1)),
      default: [],
      flag: { name: "ignore-param", value: "<name>", repeatable: true, commands: SPEC_COMMANDS },
      help: "A query parameter that recordings ignore",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
      toRecord: whileReplaying,
    }),
    ignoreFields: setting({
      schema: z.array(z.string().min(1)),
      default: [],
      flag: { name: "ignore-field", value: "<name>", repeatable: true, commands: SPEC_COMMANDS },
      help: "A JSON field that recordings ignore",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
      toRecord: whileReplaying,
    }),
    allowHosts: setting({
      schema: z.array(hostPatternSchema).min(1),
      flag: { name: "allow-host", value: "<host>", repeatable: true, commands: SPEC_COMMANDS },
      help: "Let pages reach only these and the base URL",
      details: "Each is a host such as `example.com`, `*.example.com` or `localhost:3000`",
      countsIn: EVERYWHERE,
      library: "run and openTab",
    }),
  },

  "Pages and screenshots": {
    viewport: setting({
      schema: viewportSchema,
      default: DEFAULT_VIEWPORT,
      help: "The size of each tab",
      fields: {
        width: "In CSS pixels",
        height: "In CSS pixels",
        deviceScaleFactor: "Device pixels for each CSS pixel",
      },
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
      toRecord: always,
    }),
    seed: setting({
      schema: z.union([z.number().transform(String), z.string().min(1)], "expected a number or a text"),
      flag: { name: "seed", value: "<text>", commands: SPEC_COMMANDS },
      help: "Fix the page's Math.random",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
    }),
    clock: setting({
      schema: instantSchema,
      flag: { name: "clock", value: "<time>", commands: SPEC_COMMANDS },
      help: "Fix the page's Date, as in 2030-01-31T12:00:00Z",
      details: "Milliseconds since the epoch work too. No zone means UTC",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
    }),
    // Each shard may keep its pictures apart.
    screenshotDir: setting({
      schema: pathSchema,
      defaultText: "the run folder",
      help: "Where screenshots without save go",
      countsIn: ["record", "cache"],
      library: "run and openTab",
      isPath: true,
    }),
    snapshotDir: setting({
      schema: pathSchema,
      defaultText: "beside the spec",
      help: "Where visual baselines go",
      details: "See [expect](expect.md)",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      isPath: true,
    }),
    updateSnapshots: setting({
      schema: z.boolean(),
      flag: { name: "update-snapshots", commands: ["run", "parity", "exec", "mcp", "serve"] },
      help: "Write the baselines that toHaveScreenshot finds missing or different",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "unset",
    }),
    screenshotTolerance: setting({
      schema: toleranceSchema,
      help: "Defaults for toHaveScreenshot",
      fields: {
        threshold: "How far two colours may be apart and still match, from 0 to 1",
        maxDiffPixels: "How many pixels may differ",
        maxDiffPixelRatio: "What share of the pixels may differ, from 0 to 1",
      },
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
    }),
  },

  "Evidence and reuse": {
    volatile: setting({
      schema: z.array(volatileRuleSchema),
      default: [],
      help: "Regular expressions, or rules by place, for what changes from run to run",
      details: "[Digests](evidence.md#volatile-rules) leave it out. `tabspec stabilize` proposes the rules",
      fields: {
        spec: "Only in the spec with this id, or these",
        url: "Only for requests to this path, or these. `*` stands for any text within a segment, and `**` for any",
        type: "Only for requests of this type, such as `document` or `image`",
        call: "Only in the steps of this call, or with `return` in the spec's value",
        param: "The value of this parameter of a query or a form",
        json: "The string or number at this path of a JSON body, such as `items.*.id`",
        header: "The value of this response header, or what `pattern` matches in it",
        counts: "The same request and answer count `once`, only a request's `last` answer counts, or it `never` does",
        pattern: "What this regular expression matches",
        anyOrder: "The order of this regular expression's matches in a body",
      },
      countsIn: EVERYWHERE,
      library: "run and openTab",
      rerun: "recorded",
    }),
    cache: setting({
      schema: z.boolean(),
      flag: { name: "cache", commands: ["run", "mcp"] },
      help: "Reuse passed results whose evidence still holds",
      details: "See [evidence](evidence.md)",
      countsIn: [],
      library: "run",
      rerun: "unset",
    }),
    affected: setting({
      schema: z.boolean(),
      flag: { name: "affected", commands: ["run", "mcp"] },
      help: "As --cache, and also reuse a result when only functions that it never ran have changed",
      details: "See [evidence](evidence.md#affected-specs)",
      countsIn: [],
      library: "run",
      rerun: "unset",
    }),
    // A result holds the digests of the files themselves.
    serverInputs: setting({
      schema: z.array(pathSchema).min(1),
      help: "Globs of the files that decide what the application's server does",
      details:
        "While they are unchanged, `--cache` also reuses [specs that sign in or write](evidence.md#serverinputs)",
      countsIn: [],
      library: "run",
    }),
    cacheLimit: setting({
      schema: z.number().positive(),
      default: 512,
      help: "MiB for the cache",
      countsIn: [],
      library: "run",
    }),
    speculate: setting({
      schema: z.boolean(),
      default: true,
      flag: { name: "no-speculate", commands: SPEC_COMMANDS },
      help: "Do nothing before the script asks for it",
      details: "No file is read, and no browser started, ahead of the script",
      countsIn: [],
      library: "run and openTab",
    }),
    maxInFlight: setting({
      schema: z.number().int().min(1),
      defaultText: "2",
      help: "Speculative reads at a time, for each spec",
      countsIn: [],
      library: "run and openTab",
    }),
  },

  "Results": {
    out: setting({
      schema: pathSchema,
      defaultText: "a new one under .tabspec/runs/",
      flag: { name: "out", value: "<dir>", commands: ["run", "parity", "mcp", "verify", "merge"] },
      help: "The run folder",
      details: "An earlier [run](run-folder.md) there is replaced, and other files are left alone",
      countsIn: [],
      library: "run and openTab",
      rerun: "unset",
      isPath: true,
    }),
    reporters: setting({
      schema: z.array(reporterSchema).min(1),
      default: ["list"],
      flag: { name: "reporter", value: "<name[=file]>", repeatable: true, commands: ["run", "merge"] },
      help: "list (default), json, junit or github",
      details: "Each [reporter](ci.md#reporters) writes to standard output, or to a file as `name=file`",
      countsIn: [],
      library: { instead: "Use run()'s onEvent" },
      withPaths: (reporters, toAbsolute) => reporters.map((each) => each.replace(/(?<==).+/, toAbsolute)),
    }),
    keepRuns: setting({
      schema: z.number().int().min(1),
      default: 50,
      help: "How many runs stay under .tabspec/runs/",
      countsIn: [],
      library: "run and openTab",
    }),
    runsLimit: setting({
      schema: z.number().positive(),
      default: 512,
      help: "MiB for the runs under .tabspec/runs/",
      details: "The newest run always stays",
      countsIn: [],
      library: "run and openTab",
    }),
  },

  "The browser": {
    driver: setting({
      schema: z.enum(DRIVERS.map(({ name }) => name)),
      default: DEFAULT_DRIVER,
      flag: {
        name: "driver",
        value: "<name>",
        commands: ["run", "stabilize", "exec", "mcp", "serve", "verify", "doctor"],
      },
      help: `${DRIVERS.map(({ name }) => name === DEFAULT_DRIVER ? `${name} (default)` : name).join(" or ")}`,
      details: "The [driver](drivers.md) that runs the specs. A flag of another driver is refused",
      countsIn: EVERYWHERE,
      library: "run and openTab",
      toRecord: elsewhere,
    }),
    ...merge<RegisteredDriver["settings"]>(DRIVERS.map(({ settings }) => settings)),
  },
};

export const SETTINGS = merge<typeof SETTING_GROUPS[keyof typeof SETTING_GROUPS]>(Object.values(SETTING_GROUPS));

export type Table = { [Key in keyof typeof SETTINGS]: typeof SETTINGS[Key] };
export type SettingKey = keyof Table;

export const ROWS = Object.entries(SETTINGS) as [SettingKey, Setting][];

export function keysWhere(test: (row: Setting) => unknown): SettingKey[] {
  return ROWS.filter(([, row]) => test(row)).map(([key]) => key);
}

export function countsIn(row: Setting, place: "record" | "cache" | "shards"): boolean {
  return row.countsIn.some((each) => each === place);
}
