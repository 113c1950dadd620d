/**
 * Runs in the page's own world, where the properties that scripts set are. It is sent as source, so it stands alone.
 *
 * @returns Null if the path breaks off before its last name.
 */
export function readProperty(element: Element, path: string[]): { value: unknown } | null {
  let value: unknown = element;
  for (let i = 0; i < path.length; i++) {
    if (value === undefined || value === null) return null;
    value = (value as Record<string, unknown>)[path[i]!];
  }
  return { value };
}
