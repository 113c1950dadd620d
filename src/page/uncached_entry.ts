/**
 * Keeps a document out of the back/forward cache, which we switch off in a browser of our own.
 * A restored document would skip its load events and its requests.
 */
export default function stayUncached(): void {
  if (self === top) addEventListener("unload", () => {});
}
