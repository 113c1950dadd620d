/** Node's layer costs as much to load as the rest of the process, so it is touched only when a script needs it. */
function lazyGlobal<Value>(name: string): () => Value {
  const { get, value } = Object.getOwnPropertyDescriptor(globalThis, name)!;
  return () => get?.call(globalThis) ?? value;
}

const nodeProcess = lazyGlobal<NodeJS.Process>("process");

export const nodeBuiltin: NodeJS.Process["getBuiltinModule"] = (name: string) => nodeProcess().getBuiltinModule(name);

/** It loads a small part of that layer. */
export const nodeBuffer: () => typeof import("node:buffer").Buffer = lazyGlobal("Buffer");
