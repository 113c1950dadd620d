/** The engine ignores pointer capture while no real button is down. So the page's calls also go to our mouse. */
import { CAPTURE_CALLS } from "../input_events.ts";
import { apply, intercept } from "./natives.ts";

const { PointerEvent } = self;
const { dispatchEvent } = EventTarget.prototype;

export function interceptCapture(): void {
  for (const [method, type] of Object.entries(CAPTURE_CALLS)) {
    intercept(Element.prototype, method as keyof typeof CAPTURE_CALLS, (proceed, [id], element) => {
      const result = proceed();
      const call = new PointerEvent(type, { pointerId: id as number, cancelable: true, composed: true });
      return !apply(dispatchEvent, element, [call]) || result;
    });
  }
}
