/** Saves what a view downloads, each file in a folder of its own. */
import { GLib, WebKit } from "./gi.js";

export function saveDownload(download, folder, report) {
  const id = GLib.uuid_string_random();
  const url = download.get_request().get_uri();
  let filename = "download";
  let path;
  let outcome = "saved";
  download.connect("decide-destination", (_, suggested) => {
    if (suggested && !/^\.\.?$/.test(suggested)) filename = suggested.replaceAll("/", "_");
    const own = `${folder}/${id}`;
    GLib.mkdir_with_parents(own, 0o700);
    path = `${own}/${filename}`;
    download.set_destination(GLib.filename_to_uri(path, null));
    report({ type: "downloadStarted", id, url, filename });
    return true;
  });
  download.connect("failed", (_, error) => {
    outcome = error.matches(WebKit.DownloadError, WebKit.DownloadError.CANCELLED_BY_USER) ? "cancelled" : "failed";
  });
  download.connect("finished", () => {
    report({ type: "download", id, url, filename, outcome, path: outcome === "saved" ? path : undefined });
  });
}

/** WebKit downloads attachments by itself, but drops what it cannot show. */
export function downloadIfUnshowable(decision, type) {
  if (type !== WebKit.PolicyDecisionType.RESPONSE || decision.is_mime_type_supported()) return false;
  if (!decision.is_main_frame_main_resource() || [204, 205].includes(decision.get_response().status_code)) return false;
  decision.download();
  return true;
}
