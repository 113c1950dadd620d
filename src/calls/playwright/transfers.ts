/** Playwright's calls on responses and downloads. */
import { identify } from "../../base/digest.ts";
import { TabspecError } from "../../base/errors.ts";
import { type Calls, onDownload, onResponse } from "../core/call.ts";
import { checkWritable, saveFile } from "../core/files.ts";
import { flag } from "../core/parameters.ts";
import type { OnDownload, OnResponse } from "../core/scope.ts";
import { bytesOf, discardBody, DOWNLOAD_BODY, RESPONSE_BODY, saveAs } from "../core/shared/bodies.ts";

const DOWNLOADS_FOLDER = "test-results/downloads";
const HEADERS_PATIENCE_MS = 1000;

export const ON_RESPONSE: Calls<OnResponse> = {
  body: RESPONSE_BODY.body,
  json: RESPONSE_BODY.json,
  text: RESPONSE_BODY.text,
  finished: onResponse({
    effect: "waits",
    verb: "wait for the end of",
    async run({ exchange }) {
      const body = await exchange.body;
      if ("missing" in body && body.reason === "the tab was closed") throw new TabspecError(body.reason);
      return "missing" in body && body.missing === "failed" ? new Error(body.reason) : null;
    },
  }),
  dispose: onResponse({
    effect: "sets",
    isStep: false,
    needsAwait: "never",
    verb: "dispose of",
    run: ({ exchange }) => discardBody(exchange),
  }),
  /** `request.response()`, which listeners call whenever the page chooses, and so is not a step. */
  "internal.answer": onResponse({
    effect: "waits",
    isInternal: true,
    isStep: false,
    verb: "wait for the response of",
    async run({ exchange, browser, remotes, progress }) {
      await Promise.all(browser.tabs.map(({ traffic }) => traffic.waitForAnswer(progress, exchange)));
      return exchange.response ? remotes.handResponse(exchange) : null;
    },
  }),
  /** All that is known of an exchange once it has a response, or with `isWhole` once it has ended. */
  "internal.details": onResponse({
    effect: "waits",
    isInternal: true,
    isStep: false,
    verb: "read the details of",
    parameters: { isWhole: flag },
    async run({ exchange, browser, progress }, { isWhole }) {
      await Promise.all(browser.tabs.map(({ traffic }) => traffic.waitForAnswer(progress, exchange)));
      const { details, response, requestHeaders, sentHeaders = requestHeaders } = exchange;
      if (details && response) await progress.sleep(HEADERS_PATIENCE_MS, details.headersKnown.promise);
      if (isWhole) await progress.race(exchange.body);
      const { headersKnown: _, ...known } = details ?? {};
      return { requestHeaders: sentHeaders, responseHeaders: response?.headers, ...known };
    },
  }),
};

export const ON_DOWNLOAD: Calls<OnDownload> = {
  saveAs,
  "internal.body": { ...DOWNLOAD_BODY.body, name: "download.createReadStream", isInternal: true },
  // The browser's own file is gone by the end of the download, so this leaves only our copy to forget.
  delete: onDownload({
    effect: "sets",
    isLong: true,
    verb: "delete",
    async run({ download }) {
      await download.body;
      download.body = Promise.resolve({ missing: "lost", reason: "it was deleted" });
    },
  }),
  cancel: onDownload({ effect: "sets", verb: "cancel", run: ({ download }) => download.cancel?.() }),
  failure: onDownload({
    effect: "waits",
    verb: "wait for",
    async run({ download }) {
      const body = await download.body;
      return "missing" in body ? body.reason : null;
    },
  }),
  path: onDownload({
    effect: "sets",
    isLong: true,
    verb: "save",
    async run(scope) {
      const bytes = await bytesOf(scope, scope.download.body);
      // Named for its content, so that the path is the same in every run.
      const real = checkWritable(scope.workspace, `${DOWNLOADS_FOLDER}/${identify(bytes).digest.slice(-16)}`);
      await saveFile(scope, real, bytes);
      return real;
    },
  }),
};
