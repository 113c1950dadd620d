/** Top-level variables that outlive their script, as accessors that read and write the script's own. */

/** Later scripts have it in scope. As globals, names such as `URL` would break our own code. */
export const keptVariables: Record<string, unknown> = Object.create(null);

let offered: object = {};

/** Given by a script as it starts. @returns The variables of earlier scripts. */
export function offerVariables(accessors: object): object {
  offered = accessors;
  return keptVariables;
}

/** @param reserved The names that every script is given anew. */
export function keepVariables(reserved: readonly string[]): void {
  for (const [name, { get, set }] of Object.entries(Object.getOwnPropertyDescriptors(offered))) {
    const refuse = () => {
      throw new TypeError(`Cannot assign to ${name}: it is a constant of an earlier script\nNext: Declare it again`);
    };
    try {
      // This throws if the script stopped before the declaration, and then an earlier variable of that name stays.
      get!();
      if (reserved.includes(name)) continue;
      Object.defineProperty(keptVariables, name, { get, set: set ?? refuse, configurable: true });
    } catch { /* It was never set. */ }
  }
  offered = {};
}
