/** Content that is too large to come with a spec. The page that shows the views says how it is loaded. */

let load = (_name: string): Promise<string> =>
  Promise.reject(new Error("This page cannot load it. See the run folder."));

export function setDataLoader(loader: typeof load): void {
  load = loader;
}

export function loadData(name: string): Promise<string> {
  return load(name);
}
