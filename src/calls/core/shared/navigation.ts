/** Calls that take a tab to another document. */
import * as z from "zod";
import type { Driver, Exchange } from "../../../tab/driver.ts";
import type { LoadState } from "../../../tab/navigation.ts";
import { type Call, onTab } from "../call.ts";
import { options, waitUntil } from "../parameters.ts";
import type { Handed } from "../remotes.ts";
import type { OnTab } from "../scope.ts";
import { resolveUrl } from "../urls.ts";

const navigationOptions = options({ waitUntil });
export const NAVIGATES = { effect: "acts", isLong: true, defaultTimeout: "navigation" } as const;

export async function responseOf({ remotes }: OnTab, exchange: Exchange | undefined): Promise<Handed | null> {
  return exchange ? await remotes.handResponse(exchange) : null;
}

/** @param give Makes the result, from the new document's exchange. */
export function navigating(
  give: (scope: OnTab, exchange: Exchange | undefined) => unknown,
): Record<"goto" | "goBack" | "goForward" | "reload", Call<OnTab>> {
  const go = async (scope: OnTab, to: Parameters<Driver["navigate"]>[1], state: LoadState) =>
    await give(scope, await scope.tab.navigation.go(scope.progress, to, state));
  const moving = (verb: string, to: "back" | "forward" | "reload") =>
    onTab({
      ...NAVIGATES,
      about: "navigation",
      verb,
      parameters: { options: navigationOptions },
      run: (scope, { options }) => go(scope, to, options.waitUntil),
    });
  return {
    goto: onTab({
      ...NAVIGATES,
      about: "destination",
      verb: "go to",
      parameters: { url: z.string(), options: navigationOptions },
      run: (scope, { url, options }) =>
        go(scope, scope.network.destinationOf(resolveUrl(scope, url)), options.waitUntil),
    }),
    goBack: moving("go back", "back"),
    goForward: moving("go forward", "forward"),
    reload: moving("reload", "reload"),
  };
}
