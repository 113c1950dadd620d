/**
 * Waits until all microtasks have run and all floating rejections have been reported.
 *
 * It floats a rejection of its own, since they are reported in order. A timer would cost loading Deno's timers, and
 * an I/O call may finish without the event loop turning.
 */
const NativePromise = Promise;

class Marker {
  constructor(readonly onReported: () => void) {}
}

// This listener is the first, so neither the script nor our own sees a marker.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Marker)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  event.reason.onReported();
});

export async function nextTurn(): Promise<void> {
  // The second is behind whatever the remaining microtasks rejected.
  for (let round = 0; round < 2; round++) {
    await new NativePromise<void>((resolve) => void new NativePromise((_, reject) => reject(new Marker(resolve))));
  }
}
