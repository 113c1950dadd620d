/** Keeps count of the listeners on elements, since cmux has no debugger to ask. */
import { answerAboutListeners } from "../listeners.ts";
import { intercept, quietly } from "./natives.ts";

interface Registration {
  listener: unknown;
  captures: boolean;
  signal?: AbortSignal;
}

function registrationOf([, listener, options]: unknown[]): Registration {
  if (typeof options !== "object" || !options) return { listener, captures: !!options };
  const { capture, signal } = options as AddEventListenerOptions;
  return { listener, captures: !!capture, signal };
}

export function watchListeners(): void {
  const byElement = new WeakMap<EventTarget, Record<string, Registration[]>>();
  const answer = () =>
    answerAboutListeners((element) => {
      const byType = byElement.get(element) ?? {};
      for (const type in byType) byType[type] = byType[type]!.filter(({ signal }) => !signal?.aborted);
      return byType;
    });

  for (const method of ["addEventListener", "removeEventListener"] as const) {
    intercept(EventTarget.prototype, method, (proceed, args, target) => {
      const result = proceed();
      quietly(() => {
        if (!(target instanceof Element) || !args[1]) return;
        const [type, given] = [`${args[0]}`, registrationOf(args)];
        const byType: Record<string, Registration[]> = byElement.get(target) ?? Object.create(null);
        const others = (byType[type] ?? []).filter(({ listener, captures }) =>
          listener !== given.listener || captures !== given.captures
        );
        byType[type] = method === "addEventListener" ? [...others, given] : others;
        byElement.set(target, byType);
        answer();
      });
      return result;
    });
  }
  answer();
}
