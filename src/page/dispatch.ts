/** It uses nothing outside itself, since its source is also sent to the page's own world. */
export function dispatchEvent(element: Element, type: string, init: EventInit): void {
  const classes: [RegExp, string][] = [
    [/^(mouse|(aux|dbl)?click$|contextmenu$)/, "MouseEvent"],
    [/^key(down|up|press)$/, "KeyboardEvent"],
    [/^(got|lost)?pointer/, "PointerEvent"],
    [/^(focus|blur$)/, "FocusEvent"],
    [/^(drag|drop$)/, "DragEvent"],
    [/^wheel$/, "WheelEvent"],
    [/^touch/, "TouchEvent"],
    [/^deviceorientation/, "DeviceOrientationEvent"],
    [/^devicemotion$/, "DeviceMotionEvent"],
  ];
  const Class: typeof Event = Reflect.get(self, classes.find(([names]) => names.test(type))?.[1] ?? "") ?? Event;
  const all: Record<string, unknown> = { bubbles: true, cancelable: true, composed: true, ...init };
  for (const list of Class.name === "TouchEvent" ? ["touches", "targetTouches", "changedTouches"] : []) {
    all[list] = (all[list] as TouchInit[] | undefined)?.map((touch) => new Touch({ ...touch, target: element }));
  }
  element.dispatchEvent(new Class(type, all));
}
