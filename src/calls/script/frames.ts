/** The calls by which a script finds a frame. */
import * as z from "zod";
import type { FrameInfo } from "../../protocol/objects.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import { matchesUrl } from "../../tab/url_match.ts";
import { type Calls, onTab } from "../core/call.ts";
import { matcher, onlyTime, pattern, selector } from "../core/parameters.ts";
import { within } from "../core/places.ts";
import type { Handed } from "../core/remotes.ts";
import type { OnTab } from "../core/scope.ts";

const frameKeys = z.strictObject({ name: z.string().optional(), url: pattern.optional() });

function findFrame({ tab, progress, remotes }: OnTab, test: (frame: FrameInfo) => unknown): Promise<Handed> {
  return progress.poll(async () => {
    await tab.driver.refresh(progress);
    const frames = tab.driver.frames().slice(1);
    const listed = frames.map(({ name, url }) => JSON.stringify({ name, url })).join(", ");
    progress.obstacle = {
      reason: "no frame matches",
      next: listed ? `The page has ${listed}` : "The page has no frames",
    };
    for (const frame of frames) if (await test(frame)) return remotes.handFrame(tab, frame.id);
  });
}

export const FRAME_FINDERS: Calls<OnTab> = {
  frame: onTab({
    effect: "reads",
    verb: "find the frame",
    parameters: { which: z.union([selector, frameKeys], "expected a selector or { name, url }"), options: onlyTime },
    // No selector starts as a URL or a path does.
    rearrange: ([which, ...rest]) => [
      typeof which === "string" && /^(https?:\/|\/\w)/.test(which) ? { url: which } : which,
      ...rest,
    ],
    async run(scope, { which }) {
      const { tab, progress, remotes } = scope;
      if (typeof which === "object" && !("receiver" in which)) {
        const { name, url } = which;
        return findFrame(
          scope,
          (frame) => (name ?? frame.name) === frame.name && (url === undefined || matchesUrl(url, frame.url)),
        );
      }
      const frameId = tab.driver.frames().find(({ name }) => name && name === which)?.id ??
        await tab.elements.retryAt(progress, within(scope, which), (at) => tab.elements.enter(progress, at));
      return remotes.handFrame(tab, frameId);
    },
  }),
  waitForFrame: onTab({
    effect: "waits",
    verb: "wait for the frame",
    parameters: { url: matcher, options: onlyTime },
    run: (scope, { url }) =>
      findFrame(
        scope,
        (frame) =>
          url instanceof ScriptFunction
            ? url.invoke(scope.remotes.handFrame(scope.tab, frame.id))
            : matchesUrl(url, frame.url),
      ),
  }),
};
