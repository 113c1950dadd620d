// The keys of `tabspec.json` that the library takes. `npm run docs` writes this file from src/config/table.ts.
import type { Json } from "./record.d.ts";

export interface WebServerConfig {
  /** The shell command that starts the server. */
  command: string;
  /** What messages call the server. */
  name?: string;
  /** The server is ready once this answers. Give either `url` or `port`. */
  url?: string;
  /** The server is ready once this accepts connections. Give either `url` or `port`. */
  port?: number;
  /** Milliseconds for the server to get ready. */
  timeout?: number;
  /** Where the command runs. By default, the workspace. */
  cwd?: string;
  /** More environment variables for the command. */
  env?: Record<string, string | number>;
  /** Use a server that is running there already. */
  reuseExistingServer?: boolean;
  /** How the server is asked to stop before it is killed. */
  gracefulShutdown?: {
    /** The signal that asks it. */
    signal: "SIGINT" | "SIGTERM";
    /** Milliseconds for it to stop. */
    timeout: number;
  };
}

export interface TabConfig {
  /** Time for a spec. In milliseconds. Default: `30000`. */
  timeout?: number;
  /** Time for an action. In milliseconds. It is the time for an `expect` too. Default: `5000`. */
  actionTimeout?: number;
  /** Fail a spec whose page throws an uncaught error. */
  failOnPageError?: boolean | {
    /** Regular expressions for the errors that do not count. */
    allow: string[];
  };
  /** Serve this folder on loopback as the base URL. It serves files only, by GET and HEAD. Not together with `baseUrl`. */
  site?: string;
  /** More folders for the site, by the URL path at which they are served. As in `{ "/vendor/quill": "node_modules/quill/dist" }`. */
  siteMounts?: Record<string, string>;
  /** Where relative URLs go. Not together with `site`. Shards may differ in its port on loopback. */
  baseUrl?: string;
  /** A server to start for the run, or a list of them. */
  webServer?: WebServerConfig | WebServerConfig[];
  /** A value for the script's params. The config has them as one object, and flags add to it. */
  params?: Record<string, Json>;
  /** Accept any certificate, such as a development server's own. Headless only. */
  ignoreHTTPSErrors?: boolean;
  /** Give secret(NAME) this environment variable. Its value is kept out of all output. Flags add to the config's list. */
  secrets?: string[];
  /** `false`: Record credential headers and typed passwords as they are. Default: `true`. */
  redact?: boolean;
  /** What scripts may reach beyond the browser and the workspace's files. Each key is a list. */
  permissions?: {
    /** Paths that scripts may read. */
    read?: string[];
    /** Paths that scripts may write. */
    write?: string[];
    /** Environment variables that scripts may read. */
    env?: string[];
    /** Hosts that scripts may connect to themselves. */
    net?: string[];
    /** Commands that scripts may run. */
    run?: string[];
    /** Facts about the system that scripts may ask for, by Deno's names. */
    sys?: string[];
    /** Hosts that specs may import from. */
    import?: string[];
  };
  /** By glob, whether reading a file is allowed, asked about or denied. */
  approvals?: Record<string, "allow" | "ask" | "deny">;
  /** MiB for a script. Default: `1024`. */
  memoryLimit?: number;
  /** Answer every request from the HAR files in this folder. Not together with `record`. */
  replay?: string;
  /** A query parameter that recordings ignore. */
  ignoreParams?: string[];
  /** A JSON field that recordings ignore. */
  ignoreFields?: string[];
  /** Let pages reach only these and the base URL. Each is a host such as `example.com`, `*.example.com` or `localhost:3000`. */
  allowHosts?: string[];
  /** The size of each tab. Default: `{"width":1280,"height":720,"deviceScaleFactor":1}`. */
  viewport?: {
    /** In CSS pixels. */
    width: number;
    /** In CSS pixels. */
    height: number;
    /** Device pixels for each CSS pixel. */
    deviceScaleFactor?: number;
  };
  /** Fix the page's Math.random. */
  seed?: number | string;
  /** Fix the page's Date, as in 2030-01-31T12:00:00Z. Milliseconds since the epoch work too. No zone means UTC. */
  clock?: number | string;
  /** Where screenshots without save go. Default: the run folder. */
  screenshotDir?: string;
  /** Where visual baselines go. Default: beside the spec. */
  snapshotDir?: string;
  /** Write the baselines that toHaveScreenshot finds missing or different. */
  updateSnapshots?: boolean;
  /** Defaults for toHaveScreenshot. */
  screenshotTolerance?: {
    /** How far two colours may be apart and still match, from 0 to 1. */
    threshold?: number;
    /** How many pixels may differ. */
    maxDiffPixels?: number;
    /** What share of the pixels may differ, from 0 to 1. */
    maxDiffPixelRatio?: number;
  };
  /** Regular expressions, or rules by place, for what changes from run to run. Digests leave it out. `tabspec stabilize` proposes the rules. */
  volatile?: (string | {
    /** Only in the spec with this id, or these. */
    spec?: string | string[];
    /** Only for requests to this path, or these. `*` stands for any text within a segment, and `**` for any. */
    url?: string | string[];
    /** Only for requests of this type, such as `document` or `image`. */
    type?: string;
    /** Only in the steps of this call, or with `return` in the spec's value. */
    call?: string;
    /** The value of this parameter of a query or a form. */
    param?: string;
    /** The string or number at this path of a JSON body, such as `items.*.id`. */
    json?: string;
    /** The value of this response header, or what `pattern` matches in it. */
    header?: string;
    /** The same request and answer count `once`, only a request's `last` answer counts, or it `never` does. */
    counts?: "once" | "last" | "never";
    /** What this regular expression matches. */
    pattern?: string;
    /** The order of this regular expression's matches in a body. */
    anyOrder?: string;
  })[];
  /** `false`: Do nothing before the script asks for it. No file is read, and no browser started, ahead of the script. Default: `true`. */
  speculate?: boolean;
  /** Speculative reads at a time, for each spec. Default: 2. */
  maxInFlight?: number;
  /** The run folder. An earlier run there is replaced, and other files are left alone. Default: a new one under .tabspec/runs/. */
  out?: string;
  /** How many runs stay under .tabspec/runs/. Default: `50`. */
  keepRuns?: number;
  /** MiB for the runs under .tabspec/runs/. The newest run always stays. Default: `512`. */
  runsLimit?: number;
  /** headless (default) or cmux. The driver that runs the specs. A flag of another driver is refused. Default: `"headless"`. */
  driver?: "headless" | "cmux";
  /** Show the browser. Needs full Chrome or Chromium, and a display. */
  headed?: boolean;
  /** The Chrome or Chromium to use. Without it, one is looked for. */
  browser?: string;
  /** More flags for Chromium. */
  browserArgs?: string[];
  /** Use the running browser at this DevTools URL. */
  connect?: string;
  /** `false`: Start Chromium without its own sandbox. For a system that does not allow one. As root it is always off. Default: `true`. */
  browserSandbox?: boolean;
  /** cmux's socket. Default: found as cmux's own CLI does. */
  cmuxSocket?: string;
  /** How to drive cmux: auto, repl or methods. `auto` takes the REPL where cmux has it. See the two ways.. Default: `"auto"`. */
  cmuxWay?: "auto" | "repl" | "methods";
}

export interface RunConfig extends TabConfig {
  /** The files, folders or globs that run when no path is given. Default: `["specs"]`. */
  specs?: string | string[];
  /** Run only specs whose id or tags match. */
  grep?: string;
  /** Leave out specs whose id or tags match. */
  grepInvert?: string;
  /** Run only the specs that failed when they last ran. A run that leaves one out does not clear it. */
  lastFailed?: boolean;
  /** Run only the i-th of n parts. As in `2/4`. */
  shard?: string;
  /** Balance the parts by the durations in this earlier run. */
  shardBy?: string;
  /** Specs at a time. By default no more than one for each 512 MiB of memory, and on cmux 1. On Linux, up to half of the cores do not count while other programs keep them busy. With several workers, the specs that took longest last time begin first, as kept in `.tabspec/durations.json`. Default: cores + 1, at most 8. */
  workers?: number;
  /** Run the tests of one file side by side. */
  fullyParallel?: boolean;
  /** Run a failed spec again, at most this often. One that then passes is flaky. */
  retries?: number;
  /** Keep the page at every step: on, off, retain-on-failure or on-first-retry. Default: off. */
  trace?: "on" | "off" | "retain-on-failure" | "on-first-retry";
  /** Run each spec this many times. */
  repeatEach?: number;
  /** Start no more specs after this many have failed. */
  maxFailures?: number;
  /** Write each spec's traffic to this folder as HAR. */
  record?: string;
  /** Reuse passed results whose evidence still holds. */
  cache?: boolean;
  /** As --cache, and also reuse a result when only functions that it never ran have changed. */
  affected?: boolean;
  /** Globs of the files that decide what the application's server does. While they are unchanged, `--cache` also reuses specs that sign in or write. */
  serverInputs?: string[];
  /** MiB for the cache. Default: `512`. */
  cacheLimit?: number;
  /** Between specs: reset a worker's tab and check it, or open a fresh context. Default: reset. */
  isolation?: "reset" | "fresh";
}
