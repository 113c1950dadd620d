/** Writes TypeScript that compiles only if the declarations have exactly the members that a run has. */
import assert from "node:assert/strict";
import { MODULE_VOCABULARY as VOCABULARY } from "../../src/calls/dialects.ts";
import { pageMatchers } from "../../src/sandbox/child/expect/page_matchers.ts";
import { VALUE_MATCHERS } from "../../src/sandbox/child/expect/value_matchers.ts";
import { builtInFixtures } from "../../src/sandbox/child/playwright/built_in_fixtures.ts";
import { runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { sourcesIn } from "./installed.ts";
import { TYPES } from "./object_types.ts";

/** A type, and the names that it must have. */
type Listing = [type: string, names: readonly string[]];

const PAGE =
  `<iframe></iframe><a href="file.txt" download>Get</a><button onclick="console.log(1); alert(1)">Ask</button>`;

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
  const ours = pageMatchers({ vocabulary: VOCABULARY });
  const always = [...VALUE_MATCHERS, "toMatchSnapshot", "not", "resolves", "rejects"];
  return [
    ["T.Assertions<number>", always],
    ["T.Assertions<() => void>", [...always, "toPass"]],
    ...Object.entries(subjects).map(([kind, type]): Listing => [
      `T.Assertions<T.${type}>`,
      [...always, ...Object.keys(ours).filter((name) => ours[name]!.includes(kind))],
    ]),
  ];
}

/** So that a new kind of object, or one that the probes miss, cannot go undeclared. */
function assertCoversVocabularies(listings: Listing[]): void {
  for (const [form, types] of Object.entries(TYPES)) {
    const { global: _, ...objects } = VOCABULARY.dialects[form].members;
    for (const [kind, calls] of Object.entries(objects)) {
      const members = Object.keys(calls).filter((name) => !calls[name].isInternal);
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
  listings.push(
    ...listingsOfMatchers(),
    ["T.TabEvents<T.Tab>", VOCABULARY.dialects.script.events],
    [
      "(T.BuiltInFixtures & T.BuiltInWorkerFixtures)",
      Object.keys(builtInFixtures({} as never, {})),
    ],
    ["T.PageEvents", VOCABULARY.dialects.playwright.events],
    ["T.ContextEvents", VOCABULARY.dialects.playwright.contextEvents],
  );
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
