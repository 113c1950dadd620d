/** Fixes a document's `Math.random` and `Date`, for `--seed` and `--clock`. */

const { imul } = Math;
const { apply, construct } = Reflect;

/** A counter through an integer hash, so that every engine gives the same numbers. */
function fixRandom(seed: number): void {
  let counter = seed;
  Math.random = function random() {
    let mixed = counter = (counter + 0x9e3779b9) | 0;
    mixed = imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
    mixed = imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
}

function fixDate(time: number): void {
  const NativeDate = Date;
  NativeDate.now = function now() {
    return time;
  };
  self.Date = NativeDate.prototype.constructor = new Proxy(NativeDate, {
    construct: (target, args, newTarget) => construct(target, args.length ? args : [time], newTarget),
    apply: () => new NativeDate(time).toString(),
  });

  // Without an argument, these two read the real clock.
  const { prototype } = Intl.DateTimeFormat;
  const [format, formatToParts] = [Object.getOwnPropertyDescriptor(prototype, "format")!.get!, prototype.formatToParts];
  Object.defineProperty(prototype, "format", {
    get() {
      const bound = apply(format, this, []);
      return (date: unknown = time) => bound(date);
    },
  });
  prototype.formatToParts = function (date: unknown = time) {
    return apply(formatToParts, this, [date]);
  };
}

export default function fix({ seed, time }: { seed?: number; time?: number }): void {
  if (seed !== undefined) fixRandom(seed);
  if (time !== undefined) fixDate(time);
}
