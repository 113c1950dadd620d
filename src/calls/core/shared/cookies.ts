import * as z from "zod";
import type { Cookie } from "../../../tab/driver.ts";
import { text } from "../parameters.ts";
import type { OnContext } from "../scope.ts";

export const cookie = z.strictObject({
  name: z.string(),
  value: text,
  url: z.string().optional(),
  domain: z.string().optional(),
  path: z.string().optional(),
  expires: z.number().optional(),
  httpOnly: z.boolean().optional(),
  secure: z.boolean().optional(),
  sameSite: z.enum(["Strict", "Lax", "None"]).optional(),
});

export function inOrder(cookies: Cookie[]): Cookie[] {
  const order = ({ name, domain, path }: Cookie) => `${name} ${domain} ${path}`;
  return cookies.toSorted((a, b) => order(a) < order(b) ? -1 : 1);
}

export async function cookiesFor({ context, progress }: OnContext, urls: string[] | "all"): Promise<Cookie[]> {
  return inOrder(await context.driver.cookies(progress, urls));
}
