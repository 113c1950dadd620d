/** The localStorage and IndexedDB of one origin, reached through a tab that is on it. */
import * as z from "zod";
import { assetText } from "../../base/assets.ts";
import { TabspecError } from "../../base/errors.ts";
import type { DatabasesAnswer } from "../../page/databases_entry.ts";
import { controlOf } from "../../tab/control.ts";
import { Tab } from "../../tab/tab.ts";
import type { OnContext } from "../core/scope.ts";

const database = z.looseObject({ name: z.string(), version: z.number(), stores: z.array(z.unknown()) });

export const originSchema = z.strictObject({
  origin: z.string(),
  localStorage: z.array(z.object({ name: z.string(), value: z.string() })),
  indexedDB: z.array(database).optional(),
});
export type OriginState = z.output<typeof originSchema>;

async function askDatabases({ progress }: OnContext, tab: Tab, wanted?: OriginState["indexedDB"]) {
  const expression = `${assetText("page_databases.js")}(${JSON.stringify(wanted)})`;
  const answer: DatabasesAnswer = JSON.parse(
    await tab.driver.evaluate(progress, { frameId: tab.mainFrame.id, world: "agent", expression }),
  );
  if (!answer.error) return answer;
  throw new TabspecError(`the IndexedDB of ${new URL(tab.mainFrame.url).origin} failed: ${answer.error}`);
}

export async function readOrigin(scope: OnContext, tab: Tab, withDatabases: boolean): Promise<OriginState> {
  const { origin } = new URL(tab.mainFrame.url);
  const items = await tab.elements.inFrame(scope.progress, tab.mainFrame.id, "storage", "localStorage", "all");
  const localStorage = Object.entries(items ?? {}).map(([name, value]) => ({ name, value }));
  if (!withDatabases) return { origin, localStorage };
  const { databases = [], lost = [] } = await askDatabases(scope, tab);
  if (lost.length) scope.recorder.note(`The storage state lacks what ${origin} keeps as ${lost.join(", ")}`);
  return { origin, localStorage, indexedDB: databases.map((each) => ({ ...each })) };
}

export async function replaceOrigin(
  scope: OnContext,
  tab: Tab,
  { localStorage, indexedDB = [] }: OriginState,
): Promise<void> {
  const store = (call: "clear" | "setItem", name?: string, value?: string) =>
    tab.elements.inFrame(scope.progress, tab.mainFrame.id, "storage", "localStorage", call, name, value);
  await store("clear");
  for (const { name, value } of localStorage) await store("setItem", name, value);
  await askDatabases(scope, tab, indexedDB);
}

/** Takes a tab that nobody sees to each origin in turn, with no request to it. */
export async function visitEach<Item extends { origin: string }, Result>(
  { context, progress }: OnContext,
  items: Item[],
  work: (tab: Tab, item: Item) => Promise<Result>,
): Promise<Result[]> {
  if (!items.length) return [];
  await using visitor = new Tab(await controlOf(context.driver).newEmptyTab(), context.firstTab.clock);
  const results = [];
  for (const item of items) {
    await visitor.navigation.go(progress, new URL(item.origin), "load");
    results.push(await work(visitor, item));
  }
  return results;
}
