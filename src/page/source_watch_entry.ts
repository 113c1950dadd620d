/** Tells the driver of each function whose text the page reads, since that is a way to use one without running it. */
import { SOURCE_BINDING } from "./protocol.ts";

export default function watchSources(): void {
  const tell = Reflect.get(self, SOURCE_BINDING) as ((text: string) => void) | undefined;
  if (!tell) return;
  Reflect.deleteProperty(self, SOURCE_BINDING);
  const { apply } = Reflect;
  const original = Function.prototype.toString;
  const told: Record<string, true> = Object.create(null);
  const watched: typeof original = new Proxy(original, {
    apply(_, subject) {
      const text: string = apply(original, subject === watched ? original : subject, []);
      if (!told[text]) tell(text);
      told[text] = true;
      return text;
    },
  });
  Function.prototype.toString = watched;
}
