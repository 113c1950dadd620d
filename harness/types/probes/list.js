const OF_FUNCTIONS = ["length", "name", "prototype", "call", "apply", "bind"];

/** Displays the names that `object` has, for comparison with those of `type`. */
export function list(type, object, except = typeof object === "function" ? OF_FUNCTIONS : []) {
  display(JSON.stringify([type, Object.getOwnPropertyNames(object).filter((name) => !except.includes(name))]));
}
