/** One web view, in a window and a web process of its own. */
import { destroyed, invoke, sleep } from "./async.js";
import { Calls } from "./calls.js";
import { downloadIfUnshowable } from "./downloads.js";
import { Gdk, GLib, Gtk, WebKit } from "./gi.js";

/** Mapped, so that WebKit animates it, but where no pointer can hover over it and nobody sees it. */
const OFF_SCREEN = -20000;
const NO_SCROLLBARS = "* { scrollbar-width: none !important }";
const { ALL_FRAMES } = WebKit.UserContentInjectedFrames;

function makeWebView(context) {
  const webView = new WebKit.WebView({
    web_context: context,
    is_muted: true,
    settings: new WebKit.Settings({
      hardware_acceleration_policy: WebKit.HardwareAccelerationPolicy.NEVER,
      enable_smooth_scrolling: false,
    }),
  });
  webView.get_user_content_manager()
    .add_style_sheet(new WebKit.UserStyleSheet(NO_SCROLLBARS, ALL_FRAMES, WebKit.UserStyleLevel.USER, null, null));
  return webView;
}

export class View {
  /** Nobody listens until the view is handed out. */
  report = () => {};
  /** Resolves on a blank document. */
  ready;
  webView;
  hasCrashed = false;

  #window = new Gtk.Window({ type: Gtk.WindowType.POPUP });
  #calls;
  #size;
  #handlers = [];
  /** WebKit answers a dialog when its last reference goes. */
  #dialogs = [];

  constructor(context, width, height) {
    this.webView = makeWebView(context);
    this.#calls = new Calls(this.webView);
    this.#watchLoads();
    this.#refuseNativeWindows();

    this.#window.add(this.webView);
    this.#window.move(OFF_SCREEN, OFF_SCREEN);
    this.#window.resize(width, height);
    this.#window.show_all();
    // The X server gives its focus to one window only, so each is told that it has it.
    this.webView.grab_focus();
    this.#window.emit("focus-in-event", Gdk.Event.new(Gdk.EventType.FOCUS_CHANGE));

    this.ready = new Promise((resolve, reject) => {
      this.#on("load-changed", (stage) => stage === WebKit.LoadEvent.FINISHED && resolve());
      this.#on("web-process-terminated", () => reject(new Error("the web process ended as it started")));
    });
    this.ready.catch(() => {});
    this.webView.load_uri("about:blank");
  }

  #on(signal, handler, source = this.webView) {
    this.#handlers.push([source, source.connect(signal, (_, ...args) => handler(...args))]);
  }

  #watchLoads() {
    const { webView } = this;
    let isProvisional = false;
    let shownUrl = "about:blank";
    let commits = 0;
    this.#on("load-changed", (stage) => {
      isProvisional = stage === WebKit.LoadEvent.STARTED || stage === WebKit.LoadEvent.REDIRECTED;
      if (stage !== WebKit.LoadEvent.COMMITTED) return;
      commits++;
      this.#calls.documentReplaced();
      this.report({ type: "committed", url: shownUrl = webView.uri });
    });
    this.#on("load-failed", (_stage, url, error) => {
      const cancelled = error.matches(WebKit.NetworkError, WebKit.NetworkError.CANCELLED) ||
        error.matches(WebKit.PolicyError, WebKit.PolicyError.FRAME_LOAD_INTERRUPTED_BY_POLICY_CHANGE);
      if (isProvisional) this.report({ type: "failed", url, message: error.message, cancelled });
      // Keeps the old document, in place of WebKit's error page.
      return true;
    });
    const showUrl = (url) => url === shownUrl || this.report({ type: "urlChanged", url: shownUrl = url });
    const askUrl = () => {
      const asked = commits;
      // The old document's answer may arrive after the new one has committed.
      this.#calls.ask("location.href").then((url) => asked === commits ? showUrl(url.to_string()) : askUrl(), () => {});
    };
    // The view's `uri` and its history each run ahead to loads that may never commit. In doubt, the page decides.
    const history = webView.get_back_forward_list();
    this.#on("changed", askUrl, history);
    this.#on("notify::uri", () => {
      if (!isProvisional && webView.uri === history.get_current_item()?.get_uri()) showUrl(webView.uri);
      else askUrl();
    });
    this.#on("notify::title", () => this.report({ type: "titleChanged", title: webView.title ?? "" }));
    this.#on("decide-policy", downloadIfUnshowable);
    this.#on("web-process-terminated", () => {
      this.hasCrashed = true;
      this.#calls.processEnded();
      this.report({ type: "crashed" });
    });
  }

  #refuseNativeWindows() {
    this.#on("script-dialog", (dialog) => {
      if (dialog.get_dialog_type() === WebKit.ScriptDialogType.BEFORE_UNLOAD_CONFIRM) {
        dialog.confirm_set_confirmed(true);
        // Closing it from inside this signal crashes gjs.
        setTimeout(() => dialog.close());
      }
      this.#dialogs.push(dialog);
      return true;
    });
    for (const signal of ["run-file-chooser", "run-color-chooser", "authenticate"]) {
      this.#on(signal, (request) => {
        request.cancel();
        return true;
      });
    }
    for (const signal of ["print", "context-menu", "show-option-menu", "enter-fullscreen"]) {
      this.#on(signal, () => true);
    }
  }

  call(body, world) {
    return this.#calls.run(body, world);
  }

  addStartScript(source) {
    this.webView.get_user_content_manager()
      .add_script(new WebKit.UserScript(source, ALL_FRAMES, WebKit.UserScriptInjectionTime.START, null, null));
  }

  async resize(width, height) {
    this.#window.resize(width, height);
    // A later resize takes over from this one.
    const wanted = this.#size = `${width},${height}`;
    while (this.#size === wanted) {
      if ((await this.#calls.ask("`${innerWidth},${innerHeight}`")).to_string() === wanted) return;
      await sleep(2);
    }
  }

  /** A PNG, in base64. */
  async snapshot() {
    const surface = await invoke(this.webView, "get_snapshot", WebKit.SnapshotRegion.VISIBLE, 0);
    const pixels = Gdk.pixbuf_get_from_surface(surface, 0, 0, surface.getWidth(), surface.getHeight());
    return GLib.base64_encode(pixels.save_to_bufferv("png", ["compression"], ["1"])[1]);
  }

  close() {
    destroyed.add(this.webView);
    this.report = () => {};
    for (const [source, id] of this.#handlers.splice(0)) source.disconnect(id);
    this.#calls.processEnded();
    // A stuck page would never act on a request to close.
    this.webView.terminate_web_process();
    this.#window.destroy();
    this.#dialogs = [];
  }
}
