/** The life of the bundler's process, apart from the bundler, which a run that the cache answers never loads. */
let linker: Promise<typeof import("./link.ts")> | undefined;
let holders = 0;

export function loadLinker(): NonNullable<typeof linker> {
  return linker ??= import("./link.ts");
}

/** Keeps the bundler going until all who hold it have let go, since runs in one process share it. */
export function holdBundler(): AsyncDisposable {
  holders++;
  return { [Symbol.asyncDispose]: () => --holders ? Promise.resolve() : stopBundler() };
}

/** Ends esbuild's service process, if it was started, and any download. A later bundle starts it again. */
export async function stopBundler(): Promise<void> {
  await (await linker)?.stopLinker();
}
