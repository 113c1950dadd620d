import { Refusal } from "./outcome.ts";

export type StorageArea = "localStorage" | "sessionStorage";
export type StorageCall = "getItem" | "setItem" | "removeItem" | "clear" | "all";

export function useStorage(
  area: StorageArea,
  call: StorageCall,
  key = "",
  value = "",
): string | null | Record<string, string> {
  try {
    const storage = globalThis[area];
    if (call !== "all") return storage[call](key, value) ?? null;
    const keys = Array.from({ length: storage.length }, (_, i) => storage.key(i)!);
    // Sorted, since each engine has an order of its own.
    return Object.fromEntries(keys.sort().map((name) => [name, storage.getItem(name)!]));
  } catch (error) {
    if ((error as Error).name === "QuotaExceededError") throw new Refusal(`${area} is full`);
    throw new Refusal(`${location.href.slice(0, 80)} has no ${area}`, "Go to a page of the site first");
  }
}
