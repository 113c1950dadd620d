/** Code for all the documents of a page or a context: those that there are, and those to come. */
import { controlOf } from "../../tab/control.ts";
import { DocumentGoneError, FrameGoneError } from "../../tab/driver.ts";
import { evaluate } from "../../tab/evaluation.ts";
import type { OnTabOrContext } from "../core/scope.ts";

/** @returns What takes it back. */
export async function addInitScript({ tab, context, progress }: OnTabOrContext, source: string) {
  const { driver } = tab ?? context;
  await driver.addInitScript(progress, source);
  return () => controlOf<{ removeInitScript(source: string): Promise<unknown> }>(driver).removeInitScript(source);
}

export async function inEveryFrame({ tab, context, progress }: OnTabOrContext, code: string): Promise<void> {
  await Promise.all(
    (tab ? [tab] : context.openTabs).flatMap((each) =>
      each.driver.frames().map(({ id }) =>
        evaluate(each, progress, { frameId: id, code, args: [], isExact: true }).catch((error) => {
          if (!(error instanceof DocumentGoneError || error instanceof FrameGoneError || each.closed.aborted)) {
            throw error;
          }
        })
      )
    ),
  );
}
