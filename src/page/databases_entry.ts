/** Reads and replaces an origin's IndexedDB databases, for a storage state. */
import { tagValue, untagValue } from "./stored_value.ts";

interface Keyed {
  keyPath?: string;
  keyPathArray?: string[];
}

interface Store extends Keyed {
  name: string;
  autoIncrement: boolean;
  /** Each has `value` or `valueEncoded`, and likewise a key unless the store has a key path. */
  records: Record<string, unknown>[];
  indexes: (Keyed & { name: string; multiEntry: boolean; unique: boolean })[];
}

export interface Database {
  name: string;
  version: number;
  stores: Store[];
}

export type DatabasesAnswer = { databases?: Database[]; lost?: string[]; error?: string };

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    request.addEventListener("blocked", () => reject(new Error("a page keeps one of its databases open")));
  });
}

function keyPathOf({ keyPath }: IDBObjectStore | IDBIndex): Keyed {
  return keyPath === null ? {} : typeof keyPath === "string" ? { keyPath } : { keyPathArray: keyPath };
}

async function readStore(store: IDBObjectStore, lost: Set<string>): Promise<Store> {
  const field = (name: string, value: unknown) => {
    const { isJson, tagged } = tagValue(value, (kind) => lost.add(kind));
    return isJson ? { [name]: value } : { [`${name}Encoded`]: tagged };
  };
  const indexes = [...store.indexNames].map((name) => store.index(name))
    .map((index) => ({ name: index.name, ...keyPathOf(index), multiEntry: index.multiEntry, unique: index.unique }));
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  const records = values.map((value, i) => ({
    ...store.keyPath === null && field("key", keys[i]),
    ...field("value", value),
  }));
  return { name: store.name, autoIncrement: store.autoIncrement, ...keyPathOf(store), records, indexes };
}

async function read(): Promise<DatabasesAnswer> {
  const [databases, lost] = [[] as Database[], new Set<string>()];
  for (const { name } of await indexedDB.databases()) {
    const opened = await resultOf(indexedDB.open(name!));
    const reading = [...opened.objectStoreNames].map((each) =>
      readStore(opened.transaction(each).objectStore(each), lost)
    );
    databases.push({
      name: name!,
      version: opened.version,
      stores: await Promise.all(reading).finally(() => opened.close()),
    });
  }
  return { databases, lost: [...lost] };
}

function createStore(database: IDBDatabase, { name, autoIncrement, records, indexes, ...keyed }: Store): void {
  const store = database.createObjectStore(name, { autoIncrement, keyPath: keyed.keyPathArray ?? keyed.keyPath });
  for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath!, index);
  for (const record of records) {
    const field = (name: string) => name in record ? record[name] : untagValue(record[`${name}Encoded`]);
    store.add(field("value"), field("key") as IDBValidKey | undefined);
  }
}

async function replace(databases: Database[]): Promise<DatabasesAnswer> {
  for (const { name } of await indexedDB.databases()) await resultOf(indexedDB.deleteDatabase(name!));
  for (const { name, version, stores } of databases) {
    const opening = indexedDB.open(name, version);
    const filling = new Promise((resolve) => {
      opening.onupgradeneeded = () =>
        resolve(Promise.try(() => stores.forEach((it) => createStore(opening.result, it))));
    });
    (await Promise.all([resultOf(opening), filling]))[0].close();
  }
  return {};
}

/** @param wanted Without it, they are read. @returns A {@link DatabasesAnswer} as JSON. */
export default async function databases(wanted?: Database[]): Promise<string> {
  return JSON.stringify(await (wanted ? replace(wanted) : read()).catch((error) => ({ error: error.message })));
}
