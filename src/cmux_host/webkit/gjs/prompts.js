/** What a page asks of its user: dialogs and file choosers, held until they are answered. */
import { GLib, WebKit } from "./gi.js";

const { ALERT, CONFIRM, PROMPT, BEFORE_UNLOAD_CONFIRM } = WebKit.ScriptDialogType;
const TYPES = { [ALERT]: "alert", [CONFIRM]: "confirm", [PROMPT]: "prompt", [BEFORE_UNLOAD_CONFIRM]: "beforeunload" };

export class Prompts {
  #view;
  /** WebKit answers one when its last reference goes. */
  #dialogs = new Map();
  #choosers = new Map();

  constructor(view) {
    this.#view = view;
  }

  holdDialog(dialog) {
    const id = GLib.uuid_string_random();
    const type = TYPES[dialog.get_dialog_type()];
    const defaultText = type === "prompt" ? dialog.prompt_get_default_text() : "";
    this.#dialogs.set(id, dialog);
    this.#view.report({ type: "dialog", dialog: { id, type, message: dialog.get_message(), defaultText } });
  }

  answerDialog(id, accept, text) {
    const dialog = this.#dialogs.get(id);
    if (!this.#dialogs.delete(id)) return;
    const type = dialog.get_dialog_type();
    if (type === CONFIRM || type === BEFORE_UNLOAD_CONFIRM) dialog.confirm_set_confirmed(accept);
    if (type === PROMPT && accept) dialog.prompt_set_text(text ?? dialog.prompt_get_default_text());
    dialog.close();
    this.#view.report({ type: "dialogClosed", id });
    if (type !== BEFORE_UNLOAD_CONFIRM || accept) return;
    this.#view.report({
      type: "failed",
      url: this.#view.webView.uri,
      message: "The page was not left",
      cancelled: true,
    });
  }

  holdChooser(request) {
    const id = GLib.uuid_string_random();
    this.#choosers.set(id, request);
    this.#view.report({ type: "fileChooser", id, multiple: request.select_multiple });
  }

  answerChooser(id, paths) {
    const request = this.#choosers.get(id);
    this.#choosers.delete(id);
    // WebKit unescapes each name.
    if (paths.length) request?.select_files(paths.map((path) => path.replaceAll("%", "%25")));
    else request?.cancel();
  }

  /** Their document has gone. */
  forget() {
    for (const id of this.#dialogs.keys()) this.#view.report({ type: "dialogClosed", id });
    this.#dialogs.clear();
    this.#choosers.clear();
  }
}
