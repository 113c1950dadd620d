export function overflows(element: Element): boolean {
  return element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
}

/** The document, or in an app whose document does not scroll, the pane in the middle that does. */
export function mainScroller(): Element {
  const root = document.scrollingElement ?? document.documentElement;
  if (overflows(root)) return root;
  const under = document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
  return under.find((element) => overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflow)) ?? root;
}
