/** Node's layer costs as much to load as the rest of the process, so it is touched only when a script needs it. */
const processProperty = Object.getOwnPropertyDescriptor(globalThis, "process")!;

export const nodeBuiltin: NodeJS.Process["getBuiltinModule"] = (name: string) =>
  (processProperty.get?.call(globalThis) ?? processProperty.value).getBuiltinModule(name);
