/** The last two levels of the object tree. Each ends with its parent, and then knows why. */
import { TabspecError } from "../base/errors.ts";
import type { ElementRef } from "./target.ts";

/** An element that a script holds on to. */
export class Handle implements ElementRef, Disposable {
  endedBy: Error | undefined;

  constructor(readonly frameId: string, readonly key: string) {}

  [Symbol.dispose](): void {
    this.endedBy = new TabspecError("the handle has been disposed", { next: "Find the element again" });
  }
}

export class Frame {
  endedBy: Error | undefined;
  readonly #handles: Handle[] = [];

  constructor(readonly id: string) {}

  hold(key: string): Handle {
    const handle = Object.assign(new Handle(this.id, key), { endedBy: this.endedBy });
    this.#handles.push(handle);
    return handle;
  }

  end(cause: Error): void {
    this.endedBy ??= cause;
    for (const handle of this.#handles.splice(0)) handle.endedBy ??= cause;
  }
}
