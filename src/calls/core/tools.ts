/** Its result goes back to the script. `signal` is aborted when the script ends, times out or is aborted. */
export type Tool = (args: never, context: { signal: AbortSignal }) => unknown;
/** Functions that an embedding program lends to scripts, as `tool.<name>(args)`. */
export type Tools = Readonly<Record<string, Tool>>;
