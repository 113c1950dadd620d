/** One web view, in a window of its own, and in its own web process unless it is a popup. */
import { destroyed, invoke, sleep } from "./async.js";
import { Calls, GONE, WORLDS } from "./calls.js";
import { downloadIfUnshowable } from "./downloads.js";
import { Gdk, GLib, Gtk, WebKit } from "./gi.js";
import { Input } from "./input.js";
import { followResource } from "./network.js";
import { Prompts } from "./prompts.js";

/** Mapped, so that WebKit animates it, but where no pointer can hover over it and nobody sees it. */
const OFF_SCREEN = -20000;
/** WebKit passes a change of visibility or focus on to the page at a later turn of the main loop. */
const STATE_CHANGE_MS = 4;
const NO_SCROLLBARS = "* { scrollbar-width: none !important }";
const { ALL_FRAMES } = WebKit.UserContentInjectedFrames;

function makeWebView(origin) {
  const webView = new WebKit.WebView({
    ...origin,
    user_content_manager: new WebKit.UserContentManager(),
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
  onPopup;
  prompts = new Prompts(this);
  /** Resolves on a blank document. */
  ready;
  webView;
  hasCrashed = false;
  /** The open views that share its web process, itself included. */
  family = new Set([this]);

  #window = new Gtk.Window({ type: Gtk.WindowType.POPUP });
  #calls;
  #size;
  #handlers = [];
  #input;
  #scripts;
  #isShown = true;
  #isFocused = false;
  #presented;
  /** Undefined until it is first watched. */
  #isWatched;

  /** @param origin Its `web_context`, or for a popup its `related_view`. */
  constructor(origin, scripts, { width, height }) {
    this.webView = makeWebView(origin);
    this.#scripts = scripts;
    this.#input = new Input(this.webView);
    for (const [source, world] of scripts.always) this.addStartScript(source, world);
    this.#calls = new Calls(this.webView);
    this.#watchLoads();
    this.#watchPage();
    this.#replaceNativeWindows();

    this.#window.add(this.webView);
    this.#window.move(OFF_SCREEN, OFF_SCREEN);
    this.#window.resize(width, height);
    this.#window.show_all();
    this.webView.grab_focus();
    if (origin.related_view) return;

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
    let isLoading = false;
    let commits = 0;
    this.#on("load-changed", (stage) => {
      isProvisional = stage === WebKit.LoadEvent.STARTED || stage === WebKit.LoadEvent.REDIRECTED;
      if (isProvisional) this.hasCrashed = false;
      if (stage === WebKit.LoadEvent.FINISHED && isLoading) this.report({ type: "loadState", state: "load" });
      isLoading = stage === WebKit.LoadEvent.COMMITTED;
      if (!isLoading) return;
      commits++;
      this.#calls.documentReplaced();
      this.prompts.forget();
      const response = webView.get_main_resource()?.get_response();
      const status = response?.uri.startsWith("http") && response.status_code || undefined;
      this.report({ type: "committed", url: shownUrl = webView.uri, status });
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
      this.prompts.forget();
      this.report({ type: "crashed" });
    });
  }

  #watchPage() {
    const content = this.webView.get_user_content_manager();
    content.register_script_message_handler_in_world("host", WORLDS.agent);
    this.#on("script-message-received::host", (message) => {
      const event = JSON.parse(message.get_js_value().to_string());
      if (this.#isWatched || event.type === "loadState") this.report(event);
    }, content);
    this.#on("resource-load-started", (resource, request) => {
      if (this.#isWatched) followResource(resource, request, (event) => this.#isWatched && this.report(event));
    });
    this.#on("close", () => this.report({ type: "closeRequested" }));
    this.#on("create", (action) => {
      if (!this.#isWatched) return null;
      const popup = new View({ related_view: this.webView }, this.#scripts, this.webView.get_allocation());
      popup.family = this.family.add(popup);
      popup.watch(true);
      this.onPopup(popup, action.get_request().uri || "about:blank");
      return popup.webView;
    });
  }

  #replaceNativeWindows() {
    const handlers = {
      "script-dialog": (dialog) => this.prompts.holdDialog(dialog),
      "run-file-chooser": (request) => this.#isWatched ? this.prompts.holdChooser(request) : request.cancel(),
      "run-color-chooser": (request) => request.cancel(),
      // With no credentials the load goes on, and shows the response's body.
      "authenticate": (request) => request.authenticate(null),
    };
    for (const signal of [...Object.keys(handlers), "print", "context-menu", "show-option-menu", "enter-fullscreen"]) {
      this.#on(signal, (request) => {
        handlers[signal]?.(request);
        return true;
      });
    }
  }

  call(body, world) {
    // WebKit would start a new process for it, with an empty page.
    return this.hasCrashed ? GONE : this.#calls.run(body, world);
  }

  addStartScript(source, world = "page") {
    const { START } = WebKit.UserScriptInjectionTime;
    const script = WORLDS[world]
      ? WebKit.UserScript.new_for_world(source, ALL_FRAMES, START, WORLDS[world], null, null)
      : new WebKit.UserScript(source, ALL_FRAMES, START, null, null);
    this.webView.get_user_content_manager().add_script(script);
  }

  traverse(direction) {
    const step = direction === "back" ? -1 : 1;
    const history = this.webView.get_back_forward_list();
    const item = history.get_nth_item(step);
    // The blank page that a view starts on does not count.
    if (!item || (item.get_uri() === "about:blank" && step < 0 && !history.get_nth_item(-2))) return false;
    this.webView[`go_${direction}`]();
    return true;
  }

  present(isShown, isFocused) {
    if (isShown === this.#isShown && isFocused === this.#isFocused) return this.#presented;
    this.#isShown = isShown;
    this.#isFocused = isFocused;
    this.webView.set_child_visible(isShown);
    // WebKit goes by the widget. GTK would hand no key to it if its window were hidden too.
    this.webView.get_window().show();
    this.webView.grab_focus();
    // The X server gives its focus to one window only, so each is told what it has.
    this.#window.emit(isFocused ? "focus-in-event" : "focus-out-event", Gdk.Event.new(Gdk.EventType.FOCUS_CHANGE));
    return this.#presented = sleep(STATE_CHANGE_MS);
  }

  watch(isWatched) {
    if (this.#isWatched === undefined) {
      if (!isWatched) return;
      this.addStartScript(this.#scripts.watched);
    }
    this.#isWatched = isWatched;
    this.webView.get_settings().javascript_can_open_windows_automatically = isWatched;
  }

  /** The page takes input and scripts in order. */
  async #handled(body = "") {
    await this.call(body, "agent");
  }

  async key(input) {
    // Tab may have taken it out of the page.
    this.webView.grab_focus();
    this.#input.key(input);
    if (input.command) this.webView.execute_editing_command(input.command);
    await this.#handled();
  }

  mouse(input) {
    this.#input.mouse(input);
    // The wheel reaches the page by way of another thread.
    return this.#handled(input.type === "wheel" ? "await new Promise((resolve) => setTimeout(resolve, 20))" : "");
  }

  insertText(text) {
    this.webView.execute_editing_command_with_argument("InsertText", text);
    return this.#handled();
  }

  async resize(width, height) {
    this.#window.resize(width, height);
    // A later resize takes over from this one.
    const wanted = this.#size = `${width},${height}`;
    while (this.#size === wanted && !this.hasCrashed) {
      if ((await this.#calls.ask("`${innerWidth},${innerHeight}`")).to_string() === wanted) return;
      await sleep(2);
    }
  }

  /** A PNG, in base64. */
  async snapshot(area) {
    const region = WebKit.SnapshotRegion[area ? "FULL_DOCUMENT" : "VISIBLE"];
    const surface = await invoke(this.webView, "get_snapshot", region, 0);
    const { x = 0, y = 0, width = surface.getWidth(), height = surface.getHeight() } = area ?? {};
    const pixels = Gdk.pixbuf_get_from_surface(surface, x, y, width, height);
    return GLib.base64_encode(pixels.save_to_bufferv("png", ["compression"], ["1"])[1]);
  }

  close() {
    destroyed.add(this.webView);
    this.report = () => {};
    for (const [source, id] of this.#handlers.splice(0)) source.disconnect(id);
    this.#calls.processEnded();
    // A stuck page would never act on a request to close.
    if (this.family.delete(this) && !this.family.size) this.webView.terminate_web_process();
    this.#window.destroy();
    this.prompts.forget();
  }
}
