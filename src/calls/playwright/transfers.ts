/** Playwright's calls on responses and downloads. */
import { identify } from "../../base/digest.ts";
import { type Call, call } from "../definition.ts";
import { DOWNLOAD_CALLS, RESPONSE_CALLS } from "../event_calls.ts";
import { checkWritable, saveFile } from "../files.ts";
import { pick } from "./adapt.ts";

const DOWNLOADS_FOLDER = "test-results/downloads";

export const ON_RESPONSE: Record<string, Call> = {
  ...pick(RESPONSE_CALLS, "body json text"),
  finished: call("wait", "wait for the end of", {}, async ({ remotes, objectId }) => {
    const body = await remotes.exchange(objectId).body;
    return "missing" in body && body.missing === "failed" ? new Error(body.reason) : null;
  }),
  /** `request.response()`, which listeners call whenever the page chooses, and so is not a step. */
  "internal.answer": {
    ...call("wait", "wait for the response of", {}, async ({ remotes, objectId, progress }) => {
      const exchange = remotes.exchange(objectId);
      await Promise.all(remotes.tabs.map(({ traffic }) => traffic.waitForAnswer(progress, exchange)));
      return exchange.response ? remotes.handResponse(exchange) : null;
    }),
    isStep: false,
  },
};

export const ON_DOWNLOAD: Record<string, Call> = {
  saveAs: DOWNLOAD_CALLS.saveAs!,
  failure: call("wait", "wait for", {}, async ({ remotes, objectId }) => {
    const body = await remotes.download(objectId).body;
    return "missing" in body ? body.reason : null;
  }),
  path: call("wait", "save", {}, async (context) => {
    const bytes = await DOWNLOAD_CALLS.bytes!.run(context, {}) as Uint8Array;
    // Named for its content, so that the path is the same in every run.
    const real = checkWritable(context.workspace, `${DOWNLOADS_FOLDER}/${identify(bytes).digest.slice(-16)}`);
    await saveFile(context, real, bytes);
    return real;
  }),
};
