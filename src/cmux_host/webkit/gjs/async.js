/** Calls a GIO-style asynchronous method, with no cancellable. */
export function invoke(object, method, ...args) {
  return new Promise((resolve, reject) => {
    object[method](...args, null, (_, result) => {
      try {
        resolve(object[`${method}_finish`](result));
      } catch (error) {
        reject(error);
      }
    });
  });
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
