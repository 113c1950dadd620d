import * as z from "zod";
import type { View } from "../../engine.ts";
import type { Attachment } from "../attachment.ts";
import { NativeError } from "../native_error.ts";
import type { SessionTabs } from "../tabs.ts";

export type NativeCall = (tabs: SessionTabs, params: unknown) => unknown;
export type NativeCalls = Record<string, NativeCall>;
type ParamsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

const Target = z.object({ targetId: z.string() });

function read<T>(schema: z.ZodType<T>, given: unknown): T {
  const result = schema.safeParse(given ?? {});
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  throw new NativeError("invalid", problems.join("; "));
}

export function onSession<Shape extends z.ZodRawShape>(
  shape: Shape,
  work: (tabs: SessionTabs, params: ParamsOf<Shape>) => unknown,
): NativeCall {
  const schema = z.object(shape);
  return (tabs, given) => work(tabs, read(schema, given));
}

/** A call with a `targetId`. It ends if the tab closes. */
export function onTab<Shape extends z.ZodRawShape>(
  shape: Shape,
  work: (attachment: Attachment, params: ParamsOf<Shape>, view: View) => unknown,
): NativeCall {
  const schema = z.object(shape);
  return async (tabs, given) => {
    const params = read(schema, given);
    const attachment = tabs.find(read(Target, given).targetId);
    using listening = new DisposableStack();
    const closed = new Promise((_, reject) => {
      listening.defer(attachment.tab.events.on("event", ({ type }) => {
        if (type === "closed") reject(new NativeError("closed", `Tab ${attachment.id} has been closed`));
      }));
    });
    return await Promise.race([attachment.view.then((view) => work(attachment, params, view)), closed]);
  };
}

/** One that needs the page's process too. */
export function onPage<Shape extends z.ZodRawShape>(
  shape: Shape,
  work: (attachment: Attachment, params: ParamsOf<Shape>, view: View) => unknown,
): NativeCall {
  return onTab(shape, (attachment, params, view) => {
    if (attachment.tab.isCrashed) {
      throw new NativeError("crashed", "The page has crashed. Call page.reload() or page.goto()");
    }
    return work(attachment, params, view);
  });
}
