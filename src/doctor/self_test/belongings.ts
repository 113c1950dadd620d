/** What the user has in cmux, before the self-test and after it. Only counts of it are ever shown. */
import * as z from "zod";
import type { Progress } from "../../base/progress.ts";
import { CmuxError } from "../../drivers/cmux/socket/mod.ts";
import type { Stay } from "../../drivers/cmux/stay.ts";
import type { Check } from "./check.ts";
import { COOKIE_PREFIX } from "./way_checks.ts";

const ids = z.array(z.object({ id: z.string() }));
const surfaceList = z.object({
  surfaces: z.array(z.object({ id: z.string(), selected_in_pane: z.boolean().nullish() })),
});
const identity = z.object({ focused: z.object({ surface_id: z.string().nullish() }).nullish() });
const profileList = z.object({ current_profile_id: z.string(), profiles: ids });
const cookieList = z.object({
  cookies: z.array(
    z.object({
      name: z.string(),
      domain: z.string(),
      path: z.string(),
      value: z.string(),
      expires: z.number().nullish(),
    }),
  ),
});

export type Layout = Awaited<ReturnType<typeof readLayout>>;
export type Cookies = z.infer<typeof cookieList>["cookies"];

function unlessUnknown(error: unknown): undefined {
  if (!(error instanceof CmuxError) || error.code !== "method_not_found") throw error;
}

export async function readLayout(progress: Progress, { client }: Stay) {
  const read = <T>(method: string, result: z.ZodType<T>, params = {}) =>
    client.request(progress, method, params, result, { repeatable: true });
  const listed = await read("workspace.list", z.object({ workspaces: ids })).catch(unlessUnknown);
  const surfaces = [];
  for (const place of listed?.workspaces.map(({ id }) => ({ workspace_id: id })) ?? [{}]) {
    surfaces.push(...(await read("surface.list", surfaceList, place)).surfaces);
  }
  const profiles = await read("browser.profiles.list", profileList).catch(unlessUnknown);
  return {
    tabs: surfaces.map(({ id }) => id),
    shown: surfaces.filter((surface) => surface.selected_in_pane).map(({ id }) => id),
    focused: (await read("system.identify", identity)).focused?.surface_id,
    profiles: profiles?.profiles.map(({ id }) => id) ?? [],
    defaultProfile: profiles?.current_profile_id,
  };
}

/** Those of the profile that the user's next tab would get. cmux reaches them only through a surface. */
export async function readCookies(progress: Progress, stay: Stay, hasProfiles: boolean): Promise<Cookies> {
  await using surface = await (hasProfiles ? stay.profiles.openInDefault() : stay.panes.open({}));
  return (await surface.request(progress, "browser.cookies.get", {}, cookieList, true)).cookies;
}

function countMissing(wanted: string[], among: string[]): number {
  return new Set(wanted).difference(new Set(among)).size;
}

/** The user's open pages go on setting their own cookies, so only on our server's host must the values hold too. */
function keysOf(cookies: Cookies): string[] {
  return cookies.map(({ name, domain, path, value }) =>
    JSON.stringify([name, domain, path, domain === "127.0.0.1" && value])
  );
}

export function layoutChecks(before: Layout): Check<{ stay: Stay }>[] {
  const comparing = (name: string, expected: object, compare: (after: Layout) => object): Check<{ stay: Stay }> => ({
    name,
    expected,
    run: async ({ progress, stay }) => compare(await readLayout(progress, stay)),
  });
  return [
    comparing("your tabs", { gone: 0, added: 0, hidden: 0 }, ({ tabs, shown }) => ({
      gone: countMissing(before.tabs, tabs),
      added: countMissing(tabs, before.tabs),
      hidden: countMissing(before.shown, shown),
    })),
    comparing("your focus", { hasMoved: false }, ({ focused }) => ({ hasMoved: focused !== before.focused })),
    comparing("your profiles", { gone: 0, added: 0, hasNewDefault: false }, ({ profiles, defaultProfile }) => ({
      gone: countMissing(before.profiles, profiles),
      added: countMissing(profiles, before.profiles),
      hasNewDefault: defaultProfile !== before.defaultProfile,
    })),
  ];
}

export function cookieCheck(before: Cookies, hasProfiles: boolean): Check<{ stay: Stay }> {
  return {
    name: "your cookies",
    expected: { gone: 0, added: 0 },
    async run({ progress, stay }) {
      const after = await readCookies(progress, stay, hasProfiles);
      const unexpired = before.filter(({ expires }) => !expires || expires * 1000 > Date.now());
      const ours = after.filter(({ name, domain }) =>
        name.startsWith(COOKIE_PREFIX) || domain.endsWith("tabspec.invalid")
      );
      return {
        gone: countMissing(keysOf(unexpired), keysOf(after)),
        added: countMissing(keysOf(ours), keysOf(before)),
      };
    },
  };
}
