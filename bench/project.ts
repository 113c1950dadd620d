/** A user's project, with tabspec installed from its tarball and the peers beside it. */
import { dirname, join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { ROOT } from "./site.ts";

async function npm(cwd: string, ...args: string[]): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command("npm", { args, cwd }).output();
  if (!success) throw new Error(`npm ${args.join(" ")} failed:\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout).trim();
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(folder, name)), { recursive: true });
    Deno.writeTextFileSync(join(folder, name), text);
  }
}

export async function installProject(folder: string, baseUrl: string, browser: string): Promise<void> {
  const tarball = (await npm(ROOT, "pack", "--silent", "--pack-destination", folder)).split("\n").at(-1)!;
  const peer = (name: string) => Deno.readTextFileSync(`${ROOT}bench/peers/${name}`);
  const use = { baseURL: baseUrl, launchOptions: { executablePath: browser } };
  writeFiles(folder, {
    "package.json": JSON.stringify({ type: "module" }),
    "tabspec.json": JSON.stringify({ baseUrl, browser, fullyParallel: true }),
    "playwright.config.js": `export default ${JSON.stringify({ fullyParallel: true, reporter: "list", use })};`,
    "puppeteer.js": peer("puppeteer.js"),
    "floor.js": peer("floor.js"),
  });
  await npm(
    folder,
    "install",
    "--no-audit",
    "--no-fund",
    `./${tarball}`,
    `@playwright/test@${manifest.devDependencies["@playwright/test"]}`,
  );
}
