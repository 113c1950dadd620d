/** Runs in the page's own world, where the properties that scripts set are. It is sent as source, so it stands alone. */
export function readProperty(element: Element, path: string[]): unknown {
  let value: unknown = element;
  for (let i = 0; i < path.length; i++) value = (value as Record<string, unknown> | undefined)?.[path[i]!];
  return value;
}
