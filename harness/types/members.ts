/** Writes TypeScript that compiles only if the declarations have exactly the members that a run has. */
import assert from "node:assert/strict";
import { vocabularyFor } from "../../src/calls/vocabulary.ts";
import { PAGE_MATCHERS } from "../../src/sandbox/child/expect/page_matchers.ts";
import { VALUE_MATCHERS } from "../../src/sandbox/child/expect/value_matchers.ts";
import { builtInFixtures } from "../../src/sandbox/child/module/built_in_fixtures.ts";
import { runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { sourcesIn } from "./installed.ts";

/** A type, and the names that it must have. */
type Listing = [type: string, names: readonly string[]];

const PAGE =
  `<iframe></iframe><a href="file.txt" download>Get</a><button onclick="console.log(1); alert(1)">Ask</button>`;

/** The type of each kind of object in a vocabulary. */
const TYPES: Record<"script" | "module", Record<string, string[]>> = {
  script: {
    tab: ["T.Tab", "T.ScriptPage"],
    frame: ["T.ScriptFrame"],
    handle: ["T.Handle"],
    locator: ["T.ScriptLocator", "T.TabLocator"],
    response: ["T.ScriptResponse"],
    download: ["T.ScriptDownload"],
    route: ["T.ScriptRoute"],
    browser: ["T.ScriptBrowser"],
  },
  module: {
    tab: ["T.Page"],
    frame: ["T.Frame"],
    handle: ["T.ElementHandle"],
    locator: ["T.Locator"],
    response: ["T.Response"],
    download: ["T.Download"],
    route: ["T.Route"],
    browser: ["T.ScriptBrowser"],
    context: ["T.BrowserContext"],
    request: ["T.APIRequestContext"],
  },
};

/** The specs in `probes/` display a listing for each object that they meet. */
async function listingsOfRun(): Promise<Listing[]> {
  using project = createProject({
    ...sourcesIn("harness/types/probes", "specs"),
    "site/index.html": PAGE,
    "site/file.txt": "text",
  });
  const run = await runSpecs(project, ["--site", "site"]);
  assertExit(run, 0);
  return run.record.specs.flatMap(({ displays }) => displays.map(({ text }) => JSON.parse(text)));
}

function listingsOfMatchers(): Listing[] {
  const subjects = {
    locator: "Locator",
    handle: "Handle",
    tab: "Tab",
    page: "Page",
    frame: "Frame",
    response: "Response",
  };
  const always = [...VALUE_MATCHERS, "not", "resolves", "rejects"];
  return [
    ["T.Assertions<number>", always],
    ["T.Assertions<() => void>", [...always, "toPass"]],
    ...Object.entries(subjects).map(([kind, type]): Listing => [
      `T.Assertions<T.${type}>`,
      [...always, ...Object.keys(PAGE_MATCHERS).filter((name) => PAGE_MATCHERS[name]!.includes(kind))],
    ]),
  ];
}

/** So that a new kind of object, or one that the probes miss, cannot go undeclared. */
function assertCoversVocabularies(listings: Listing[]): void {
  for (const [form, types] of Object.entries(TYPES)) {
    const vocabulary = vocabularyFor(form);
    for (const [kind, members] of Object.entries((vocabulary.playwright ?? vocabulary).members)) {
      assert(types[kind] || !members.length, `No type is named for a ${form}'s ${kind}`);
      for (const type of types[kind] ?? []) {
        const seen = listings.find(([listed]) => listed === type)?.[1] ?? [];
        const unseen = members.filter((member) => !seen.includes(member.split(".")[0]));
        assert.deepEqual(unseen, [], `The probes did not see these of ${type}`);
      }
    }
  }
}

export async function membersSource(): Promise<string> {
  const listings = await listingsOfRun();
  assertCoversVocabularies(listings);
  listings.push(...listingsOfMatchers(), ["T.TabEvents<T.Tab>", vocabularyFor("script").events], [
    "(T.BuiltInFixtures & T.BuiltInWorkerFixtures)",
    Object.keys(builtInFixtures({} as never)),
  ], ["T.PageEvents", vocabularyFor("module").playwright!.events]);
  const checks = listings.flatMap(([type, names]) => {
    const [label, real] = [JSON.stringify(type), names.map((name) => JSON.stringify(name)).join(" | ")];
    return [
      `none<Fault<${label}, "lacks", Exclude<${real}, keyof ${type}>>>();`,
      `none<Fault<${label}, "declares what no run has:", Exclude<keyof ${type}, ${real}>>>();`,
    ];
  });
  return [
    'import type * as T from "tabspec";',
    "type Fault<Type extends string, What extends string, Name> = `${Type} ${What} ${Name & string}`;",
    "declare function none<_Faults extends never>(): void;",
    ...checks,
  ].join("\n");
}
