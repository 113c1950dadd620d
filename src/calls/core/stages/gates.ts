import type { Begun, Stage } from "./stage.ts";

/** Lets the embedding program block the call, or change its arguments or its result. */
export const askGates: Stage<Begun, { given: unknown[] }> = async ({ gates, name, given }, next) => {
  if (gates.isEmpty) return await next({ given });
  const args = await gates.admit({ name, args: given });
  return await gates.review({ name, args }, await next({ given: args }));
};
