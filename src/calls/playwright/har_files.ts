/** The HAR files that a test has asked for, by `recordHar` or `update`. Each is saved when its context ends. */
import { dirname, join } from "node:path";
import * as z from "zod";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { ArchiveLog } from "../../network/har/archive_log.ts";
import { writeArchive } from "../../network/har/write_archive.ts";
import { pack } from "../../network/har/zip.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { Tab } from "../../tab/tab.ts";
import { checkWritable, writeFile } from "../core/files.ts";
import { flag, pattern } from "../core/parameters.ts";
import type { OnTabOrContext } from "../core/scope.ts";
import { toRegExp } from "./url_glob.ts";

export const harMode = z.enum(["full", "minimal"]);

export const harOptions = z.strictObject({
  path: z.string().min(1),
  content: z.enum(["omit", "embed", "attach"]).optional(),
  omitContent: flag,
  mode: harMode.optional(),
  urlFilter: pattern.optional(),
});

/** Keeps the traffic of the scope's tab, or of all its context's. @throws {TabspecError} If it could not be saved there. */
export function recordHar(scope: OnTabOrContext, given: z.output<typeof harOptions>): void {
  const { workspace, recorder, network, context, tab } = scope;
  const { path, omitContent, mode = "full", urlFilter = "" } = given;
  const isZipped = /\.zip$/i.test(path);
  const content = given.content ?? (omitContent ? "omit" : isZipped ? "attach" : "embed");
  if (context.driver.lacks.has("documentResponses")) throw unsupported("documentResponses", "a HAR file needs them");
  checkWritable(workspace, path);
  const wanted = toRegExp(scope, urlFilter);
  recorder.record.unrepeatable ??= "it saves a HAR file";

  const log = new ArchiveLog(recorder.redactor, (url) => url.search(wanted) >= 0);
  const follow = ({ driver }: Tab) => driver.events.on("request", (exchange) => log.add(exchange));
  for (const each of tab ? [tab] : context.tabs) follow(each);
  if (!tab) context.events.on("tab", follow);
  network.scriptTraffic.on("request", (sent) => log.replace(sent));

  const save = async () => {
    const keepsTokens = !recorder.redactor.byDefault;
    // A replay moves the file's origin to its own base URL.
    const origin = context.baseUrl && `${new URL(context.baseUrl).origin}/`;
    const baseUrl = origin && recorder.redactor.withoutSecrets(origin) === origin ? origin : undefined;
    const options = { content, mode, keepsTokens, baseUrl, readBlob: log.readBlob };
    const archive = await writeArchive(await log.close(), options);
    const beside = isZipped ? [] : archive.attachments;
    for (const [name, bytes] of beside) await writeFile(checkWritable(workspace, join(dirname(path), name)), bytes);
    await writeFile(checkWritable(workspace, path), isZipped ? pack(archive) : archive.har);
  };
  network.archives.add(context, () =>
    save().catch((error) => {
      throw new TabspecError(`Cannot save the HAR file ${quote(path)}: ${messageOf(error)}`, {
        next: "Choose another path",
      });
    }));
}
