/** What this tab alone remembers. Where a browser forbids storage, nothing outlasts a reload. */
export function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
