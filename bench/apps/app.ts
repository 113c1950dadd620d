/** A project around an application that we did not write. It is installed once, outside the repository, and kept. */
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import type { RunRecord } from "../../src/evidence/record.ts";
import { findBrowser } from "../../src/install/find_browser.ts";
import { writeFiles } from "../project.ts";
import { ROOT } from "../site.ts";

export const TABSPEC = `${ROOT}dist/tabspec.js`;
export const PLAYWRIGHT = `@playwright/test@${manifest.devDependencies["@playwright/test"]}`;

export interface App {
  /** Fills an empty folder. */
  install(folder: string): Promise<void>;
  /** Our own files, which are written anew each time. */
  files(port: number): Record<string, string>;
  /** Starts it on loopback. */
  command: string;
  /** The folder of its specs, which run under both runners. */
  specs: string;
}

export interface Project {
  folder: string;
  baseUrl: string;
  command: string;
}

/** @returns Its standard output. */
export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd }).output();
  const [out, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (!success) throw new Error(`${program} ${args.join(" ")} failed:\n${out}${errors}`);
  return out!.trim();
}

/** What tabspec prints as JSON, whether or not its specs pass. */
export async function tabspecJson<T = RunRecord>({ folder }: Project, ...args: string[]): Promise<T> {
  const command = new Deno.Command(TABSPEC, { args: [...args, "--reporter", "json"], cwd: folder });
  const { code, stdout, stderr } = await command.output();
  if (code > 1) throw new Error(`tabspec ${args.join(" ")} failed:\n${new TextDecoder().decode(stderr)}`);
  return JSON.parse(new TextDecoder().decode(stdout));
}

export function freePort(): number {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

/** Its config is written anew, so it has no rules from an earlier benchmark. @param name Of its folder. */
export async function openProject(app: App, name: string): Promise<Project> {
  const folder = join(tmpdir(), "bench-apps", name);
  const mark = join(folder, ".port");
  if (!existsSync(mark)) {
    await Deno.remove(folder, { recursive: true }).catch(() => {});
    await Deno.mkdir(folder, { recursive: true });
    await app.install(folder);
    await Deno.writeTextFile(mark, `${freePort()}`);
  }
  const port = Number(await Deno.readTextFile(mark));
  const [baseUrl, { path: browser }] = [`http://127.0.0.1:${port}`, await findBrowser({ headed: false })];
  const webServer = { command: app.command, url: baseUrl, reuseExistingServer: true, timeout: 180_000 };
  const use = { baseURL: baseUrl, launchOptions: { executablePath: browser } };
  const forPlaywright = { testDir: app.specs, fullyParallel: true, reporter: "list", use, webServer };
  writeFiles(folder, {
    ...app.files(port),
    "tabspec.json": JSON.stringify({ specs: [app.specs], baseUrl, browser, fullyParallel: true, webServer }, null, 2),
    "playwright.config.mjs": `export default ${JSON.stringify(forPlaywright)};`,
  });
  return { folder, baseUrl, command: app.command };
}

/** Starts a server, for runs that are to find it running. */
export async function serve({ folder, baseUrl, command }: Project): Promise<AsyncDisposable> {
  const child = new Deno.Command("sh", {
    args: ["-c", command],
    cwd: folder,
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  let hasEnded = false;
  child.status.then(() => hasEnded = true);
  while (!await fetch(baseUrl).then((response) => response.bytes(), () => false)) {
    if (hasEnded) throw new Error(`"${command}" ended before it answered. Run it in ${folder} to see why`);
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  return {
    async [Symbol.asyncDispose]() {
      Deno.kill(-child.pid, "SIGTERM");
      await child.status;
    },
  };
}
