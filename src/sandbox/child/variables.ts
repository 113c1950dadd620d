/** Top-level variables that outlive their script, as globals that read and write the script's own. */

let offered: object = {};

/** Given by a script as it starts. */
export function offerVariables(accessors: object): void {
  offered = accessors;
}

/** @param reserved The names that every script is given anew. */
export function keepVariables(reserved: readonly string[]): void {
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(offered))) {
    // Our own code needs the built-in classes.
    const isTaken = reserved.includes(name) || (/^[A-Z]/.test(name) && name in globalThis && !kept.has(name));
    try {
      // This throws if the script stopped before the declaration, and then an earlier variable of that name stays.
      descriptor.get!();
      if (!isTaken && Reflect.defineProperty(globalThis, name, descriptor)) kept.add(name);
    } catch { /* It was never set. */ }
  }
  offered = {};
}

const kept = new Set<string>();
