const { defineProperty } = Object;
const { clone } = Response.prototype;

export function fake(target: object, members: Record<string, unknown>): void {
  for (const name in members) defineProperty(target, name, { value: members[name], configurable: true });
}

/** Gives a response, and its clones, what only the browser can set. */
export function disguise(
  response: Response,
  members: Partial<Pick<Response, "url" | "redirected" | "type">>,
): Response {
  fake(response, { ...members, clone: () => disguise(clone.call(response), members) });
  return response;
}
