/** What the driver takes for granted of cmux and its WebKit, asked with the bare methods and none of our page code. */
import * as z from "zod";
import type { Traits } from "../../drivers/cmux/probe.ts";
import { CmuxError } from "../../drivers/cmux/socket/mod.ts";
import type { Stay } from "../../drivers/cmux/stay.ts";
import { hasCode, type Surface } from "../../drivers/cmux/surface.ts";
import { toPicture } from "../../tab/capture.ts";
import type { Check, Visit } from "./check.ts";
import { cover } from "./cover.ts";
import type { Site } from "./site.ts";

export interface BareStage {
  stay: Stay;
  surface: Surface;
  site: Site;
  traits: Traits;
}
type Asking = BareStage & Visit;

const LONG_RESULT_CHARS = 1_100_000;
const anyFields = z.record(z.string(), z.unknown());

function call({ surface, progress }: Asking, method: string, params: object = {}): Promise<Record<string, unknown>> {
  return surface.request(progress, `browser.${method}`, params, anyFields);
}

async function evaluate(asking: Asking, script: string): Promise<unknown> {
  return (await call(asking, "eval", { script })).value;
}

/** For the parts of one result, some of which are only noted. */
async function evaluateFields(asking: Asking, script: string): Promise<Record<string, unknown>> {
  return anyFields.parse(await evaluate(asking, script));
}

function codeOf(request: Promise<unknown>): Promise<string> {
  return request.then(() => "ok", (error) => error instanceof CmuxError ? error.code : Promise.reject(error));
}

/** Waits for a new document, whether it is the one asked for or cmux's error page. */
async function load(asking: Asking, url: string): Promise<void> {
  const { surface, progress } = asking;
  await surface.holds(progress, "self.isOld = true");
  await call(asking, "navigate", { url }).catch((error) =>
    hasCode(error, "navigation_failed") || Promise.reject(error)
  );
  await progress.poll(async () =>
    await surface.holds(progress, '!self.isOld && document.readyState === "complete"') || undefined
  );
}

/** cmux gives keys in any order. */
function noteAll({ note }: Visit, seen: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(seen).sort()) note(`${name}: ${value}`);
}

const needsIsolatedWorld = ({ traits }: BareStage) =>
  traits.canIsolateScripts ? undefined : "eval has no isolated world";

export const ASSUMPTIONS: Check<BareStage>[] = [
  {
    name: "a new surface is shown, and renders",
    expected: { visibility: "visible", hasFrame: true },
    async run(asking) {
      await load(asking, `${asking.site.origin}/`);
      const { visibility, hasFrame, ...engine } = await evaluateFields(
        asking,
        `new Promise((resolve) => { requestAnimationFrame(() => resolve(true)); setTimeout(resolve, 3000, false); })
          .then((hasFrame) => ({ hasFrame, visibility: document.visibilityState,
            "Navigation API": "NavigateEvent" in self, "standard CSS zoom": "currentCSSZoom" in document.body }))`,
      );
      noteAll(asking, engine);
      return { visibility, hasFrame };
    },
  },
  {
    name: "a page without the keyboard still moves its focus and takes text",
    expected: { active: "field", value: "a" },
    async run(asking) {
      const { active, value, ...seen } = await evaluateFields(
        asking,
        `watch("field", "focus"); field.focus(); document.execCommand("insertText", false, "a");
        ({ active: document.activeElement.id, value: field.value,
          hasFocus: document.hasFocus(), "focus event": log.length > 0, ":focus": field.matches(":focus") })`,
      );
      noteAll(asking, seen);
      return { active, value };
    },
  },
  {
    name: "a script runs while another waits",
    expected: "released",
    async run(asking) {
      const [answer] = await Promise.all([
        evaluate(asking, "new Promise((resolve) => self.release = resolve)"),
        asking.progress.poll(async () =>
          await evaluate(asking, 'self.release?.("released"), !!self.release') || undefined
        ),
      ]);
      return answer;
    },
  },
  {
    name: "a long result comes whole",
    expected: true,
    run: async (asking) => await evaluate(asking, `"é".repeat(${LONG_RESULT_CHARS})`) === "é".repeat(LONG_RESULT_CHARS),
  },
  {
    name: "the isolated world keeps its globals, and its events reach the page",
    expected: [2, "sent"],
    lacking: needsIsolatedWorld,
    async run(asking) {
      const isolated = (script: string) => evaluate(asking, `if (self.watch) throw "unsafe-eval"; ${script}`);
      await evaluate(asking, 'addEventListener("test", ({ detail }) => self.heard = detail); 1');
      await isolated('self.count = 1; dispatchEvent(new CustomEvent("test", { detail: "sent" }))');
      return [await isolated("++self.count"), await evaluate(asking, "self.heard")];
    },
  },
  {
    name: "a screenshot has the size of the viewport",
    expected: true,
    async run(asking) {
      const size = await evaluate(asking, "[innerWidth, innerHeight, devicePixelRatio]");
      const [width, height, ratio] = z.tuple([z.number(), z.number(), z.number()]).parse(size);
      const picture = toPicture(Uint8Array.fromBase64(z.string().parse((await call(asking, "screenshot")).png_base64)));
      asking.note(`${picture.width} × ${picture.height} for ${width} × ${height} at ${ratio}×`);
      const scale = picture.width / width;
      return Math.abs(picture.height / scale - height) <= 2 && [1, ratio].some((each) => Math.abs(each - scale) < 0.02);
    },
  },
  {
    name: "a hidden page runs scripts, and its messages are not slowed",
    expected: 100,
    async run(asking) {
      await using _ = await cover(asking.stay, asking.surface.id);
      await asking.surface.holds(asking.progress, "document.hidden");
      const { messages, ...seen } = await evaluateFields(
        asking,
        `(async () => {
          const seen = { visibility: document.visibilityState, frames: false, observers: false, messages: 0 };
          requestAnimationFrame(() => seen.frames = true);
          new IntersectionObserver(() => seen.observers = true).observe(document.body);
          const { port1, port2 } = new MessageChannel();
          port1.onmessage = () => ++seen.messages < 100 && port2.postMessage(0);
          port2.postMessage(0);
          const start = performance.now();
          await new Promise((resolve) => setTimeout(resolve, 300));
          return { ...seen, "a timer of 300 ms": Math.round(performance.now() - start) + " ms" };
        })()`,
      );
      noteAll(asking, seen);
      return messages;
    },
  },
  {
    name: "a wait that its page leaves is a js_error",
    expected: "js_error",
    run: (asking) =>
      codeOf(call(asking, "wait", {
        function: '(self.isLeaving ??= setTimeout(() => location.href = "/next")) && false',
        timeout_ms: 1000,
      })),
  },
  {
    name: "an init script runs before the page's own",
    expected: "first",
    async run(asking) {
      await call(asking, "addinitscript", { script: 'self.early = "first"' });
      await load(asking, `${asking.site.origin}/early`);
      return await evaluate(asking, "document.title");
    },
  },
  {
    name: "under a strict CSP, wait sees the page's world and eval the isolated one",
    expected: [true, "isolated"],
    lacking: needsIsolatedWorld,
    async run(asking) {
      await load(asking, `${asking.site.origin}/strict`);
      const seesInitScript = await asking.surface.holds(asking.progress, 'self.early === "first"');
      return [seesInitScript, (await call(asking, "eval", { script: "1" })).content_world];
    },
  },
  {
    name: "the page of a failed load is about:blank inside, and the URL outside",
    expected: ["about:blank", true],
    async run(asking) {
      const url = `${asking.site.deadOrigin}/`;
      await load(asking, url);
      return [await evaluate(asking, "location.href"), (await call(asking, "url.get")).url === url];
    },
  },
];
