/** Takes the items that have a partner with the same key out of both lists, first with first. */
export function takePairs<T>(lists: [T[], T[]], keyOf: (item: T) => string): [T, T][] {
  const waiting = Map.groupBy(lists[1], keyOf);
  const pairs = lists[0].flatMap((one): [T, T][] => {
    const other = waiting.get(keyOf(one))?.shift();
    return other ? [[one, other]] : [];
  });
  const taken = new Set<T>(pairs.flatMap((pair) => pair));
  for (const i of [0, 1] as const) lists[i] = lists[i].filter((one) => !taken.has(one));
  return pairs;
}
