/** Libraries such as playwright-bdd load the user's files with Playwright's loader, which would compile them twice. */

/** Where Playwright keeps it: in one file from 1.60, and before that in two. */
const PLACES = /\/node_modules\/playwright\/lib\/(transform\/transform|common\/(esmLoaderHost|index))\.js$/;

/** @returns What stands for the module at `path`, if it is that loader. The rest of it is loaded when first used. */
export function inPlaceOfLoader(
  path: string,
  requireOrImport: (file: string) => Promise<unknown>,
  loadReal: () => unknown,
): object | undefined {
  if (!PLACES.test(path)) return undefined;
  const ours = { requireOrImport, registerESMLoader: () => true };
  return new Proxy({ ...ours, transform: ours, esm: ours }, {
    get: (own, key) => Reflect.get(own, key) ?? Reflect.get(loadReal() as object, key),
  });
}
