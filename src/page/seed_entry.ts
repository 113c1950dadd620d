/**
 * Gives an origin its localStorage, before the page's own scripts.
 *
 * An init script cannot be taken back on cmux, so one without `items` is added later, and undoes this one.
 */
export default function seed(token: string, origin: string, items?: { name: string; value: string }[]): void {
  if (self.origin !== origin) return;
  if (!items) return void dispatchEvent(new Event(token));
  const before = items.map(({ name }) => [name, localStorage.getItem(name)] as const);
  for (const { name, value } of items) localStorage.setItem(name, value);
  const undo = () => {
    for (const [name, value] of before) {
      if (value === null) localStorage.removeItem(name);
      else localStorage.setItem(name, value);
    }
  };
  addEventListener(token, undo);
  // Init scripts run in one task.
  setTimeout(() => removeEventListener(token, undo));
}
