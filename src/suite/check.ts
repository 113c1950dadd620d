/** `tabspec test --check`: what a suite has that would be refused, found without running it. */
import { parse } from "@babel/parser";
import { messageOf } from "../base/errors.ts";
import { decodeText } from "../base/text.ts";
import { LACKING_MEMBERS } from "../protocol/lacking.ts";
import type { Refusal } from "../protocol/suite.ts";
import { checkEngines, withBrowser } from "./browsers.ts";
import { OpenedSuite } from "./opened_suite.ts";
import type { SuiteOptions } from "./options.ts";
import { reportFolders } from "./outputs.ts";
import { describeRefusals } from "./refusals.ts";

/** There are no types to go by, so an object is known by what it is called. */
const NAMES: Record<string, RegExp> = {
  Browser: /browser(\(\))?$/i,
  BrowserContext: /(context|ctx)\d*(\(\))?$/i,
  Page: /(page|popup)\d*(\(\))?$/i,
  Frame: /frame(\(\))?$/i,
  APIRequestContext: /request$/i,
  BrowserType: /(chromium|firefox|webkit|browserType)(\(\))?$/,
};
const LACKING_OPTIONS = ["recordVideo", "clientCertificates", "opfs"];

interface Node {
  type?: string;
  name?: string;
  start: number;
  end: number;
  loc: { start: { line: number } };
  object?: Node;
  property?: Node;
  key?: Node;
}

function lackingIn({ type, object, property, key }: Node, text: string): string | undefined {
  if (type === "ObjectProperty" && LACKING_OPTIONS.includes(key!.name!)) return `the option "${key!.name}"`;
  if (!object || !property?.name) return undefined;
  const owner = text.slice(object.start, object.end).replace(/[!?]+$/, "");
  const kind = Object.keys(NAMES).find((name) =>
    NAMES[name]!.test(owner) && LACKING_MEMBERS[name]!.includes(property.name!)
  );
  return kind && `${kind}.${property.name}`;
}

function lackingInFile(file: string): Refusal[] {
  const [text, found] = [decodeText(Deno.readFileSync(file)), [] as Refusal[]];
  const visit = (node: unknown) => {
    if (typeof node !== "object" || node === null) return;
    const lacking = lackingIn(node as Node, text);
    if (lacking) {
      found.push({
        file,
        line: ((node as Node).property ?? node as Node).loc.start.line,
        reason: `tabspec does not have ${lacking}`,
      });
    }
    Object.values(node).forEach(visit);
  };
  const language = /\.[cm]?ts$/.test(file) ? ["typescript" as const] : ["typescript" as const, "jsx" as const];
  visit(
    parse(text, {
      sourceType: "unambiguous",
      errorRecovery: true,
      plugins: [...language, "decorators", "explicitResourceManagement"],
    }).program,
  );
  return found;
}

/** @returns One line for each finding, and how many tests there are. */
export async function checkSuite(options: SuiteOptions): Promise<{ findings: string[]; testCount: number }> {
  const { settings } = options;
  await using suite = await OpenedSuite.open(options);
  const { facts: { projects }, opening: { configFile, configDir } } = suite;
  const { tests, imports, errors, refusals, warnings } = await suite.list();
  const ofConfig: Refusal[] = [];
  const attempt = (work: () => unknown) =>
    Promise.try(work).catch((error) =>
      ofConfig.push({
        file: configFile ?? configDir,
        reason: [messageOf(error), error.next].filter(Boolean).join(". "),
      })
    );
  await attempt(() =>
    checkEngines(
      tests.map(({ projectIndex, browser }) => ({ ...browser, project: projects[projectIndex]! })),
      projects,
      settings,
    )
  );
  for (const browser of new Map(tests.map(({ browser }) => [JSON.stringify(browser), browser])).values()) {
    await attempt(() => withBrowser(settings, browser));
  }
  await attempt(() => reportFolders(suite));
  await attempt(() => suite.openReporters(true));
  const unloaded = errors.map(({ message, value, stack = "" }): Refusal => {
    const [, file = configDir, line] = /^\s+at (?:.* \()?(\/(?!.*node_modules).*):(\d+):\d+\)?$/m.exec(stack) ?? [];
    return { file, line: Number(line), reason: (message ?? `${value}`).split("\n")[0]! };
  });
  const files = new Set([...Object.values(imports).flat(), ...suite.facts.globalFiles]);
  const inCode = [...files].filter((file) => /\.[cm]?[jt]sx?$/.test(file)).flatMap(lackingInFile);
  const all = [...ofConfig, ...unloaded, ...refusals, ...warnings, ...inCode];
  return { findings: describeRefusals(all, settings.workspace), testCount: tests.length };
}
