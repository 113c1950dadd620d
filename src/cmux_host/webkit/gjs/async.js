/** Objects that must not be called any more: finishing a snapshot of a destroyed view ends gjs. */
export const destroyed = new WeakSet();

/** Calls a GIO-style asynchronous method, with no cancellable. */
export function invoke(object, method, ...args) {
  return new Promise((resolve, reject) => {
    const checkAlive = () => {
      if (destroyed.has(object)) throw new Error("the view is closed");
    };
    checkAlive();
    object[method](...args, null, (_, result) => {
      try {
        checkAlive();
        resolve(object[`${method}_finish`](result));
      } catch (error) {
        reject(error);
      }
    });
  });
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
