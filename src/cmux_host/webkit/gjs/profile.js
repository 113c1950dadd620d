/** One ephemeral session, with its cookies and its views. */
import { invoke } from "./async.js";
import { saveDownload } from "./downloads.js";
import { GLib, Soup, WebKit } from "./gi.js";
import { View } from "./view.js";

function toSoup({ name, value, domain, path, secure, httpOnly, sameSite, expires }) {
  const cookie = new Soup.Cookie(name, value, domain, path, -1);
  cookie.set_secure(secure);
  cookie.set_http_only(httpOnly);
  if (sameSite) cookie.set_same_site_policy(Soup.SameSitePolicy[sameSite.toUpperCase()]);
  if (expires !== null) cookie.set_expires(GLib.DateTime.new_from_unix_utc(Math.floor(expires)));
  return cookie;
}

function fromSoup(cookie) {
  return {
    name: cookie.get_name(),
    value: cookie.get_value(),
    domain: cookie.get_domain(),
    path: cookie.get_path(),
    secure: cookie.get_secure(),
    httpOnly: cookie.get_http_only(),
    sameSite: ["None", "Lax", "Strict"][cookie.get_same_site_policy()],
    expires: cookie.get_expires()?.to_unix() ?? null,
  };
}

export class Profile {
  #context = WebKit.WebContext.new_ephemeral();
  #views = new Set();
  #downloads = new Set();
  #downloadHandler;
  #scripts;
  /** The first view, started before it is asked for. */
  #spare;

  constructor({ folder, sandbox, scripts }, size) {
    this.#scripts = scripts;
    this.#context.set_sandbox_enabled(sandbox);
    this.#downloadHandler = this.#context.connect("download-started", (_, download) => {
      const view = [...this.#views].find(({ webView }) => webView === download.get_web_view());
      this.#downloads.add(download);
      saveDownload(download, `${folder}/downloads`, (event) => {
        if (event.type === "download") this.#downloads.delete(download);
        view?.report(event);
      });
    });
    this.#spare = new View({ web_context: this.#context }, scripts, size);
    this.ready = this.#spare.ready;
  }

  /** Never kept: it must be collected before the session is. See `retire` in main.js. */
  get #jar() {
    return this.#context.get_cookie_manager();
  }

  async openView(size) {
    const spare = this.#spare;
    this.#spare = undefined;
    const afresh = () => this.#adopt(new View({ web_context: this.#context }, this.#scripts, size), size);
    // The spare's process may have died while it waited, and a new one may die as it starts.
    return await (spare ? this.#adopt(spare, size) : afresh()).catch(afresh);
  }

  async #adopt(view, { width, height }) {
    this.#views.add(view);
    try {
      await view.ready;
      if (view.hasCrashed) throw new Error("the web process has ended");
      await view.resize(width, height);
      return view;
    } catch (error) {
      this.closeView(view);
      throw error;
    }
  }

  addPopup(view) {
    this.#views.add(view);
  }

  closeView(view) {
    if (this.#views.delete(view)) view.close();
  }

  async cookies() {
    return (await invoke(this.#jar, "get_all_cookies")).map(fromSoup);
  }

  async setCookie(cookie) {
    if (cookie.expires !== null && cookie.expires * 1000 <= Date.now()) return await this.deleteCookie(cookie);
    await invoke(this.#jar, "add_cookie", toSoup(cookie));
  }

  async deleteCookie({ name, domain, path }) {
    // libsoup deletes only a cookie whose value matches too.
    for (const stored of await invoke(this.#jar, "get_all_cookies")) {
      if (stored.get_name() !== name || stored.get_domain() !== domain || stored.get_path() !== path) continue;
      await invoke(this.#jar, "delete_cookie", stored);
    }
  }

  close() {
    for (const download of this.#downloads) download.cancel();
    for (const view of this.#views) this.closeView(view);
    this.#spare?.close();
    this.#context.disconnect(this.#downloadHandler);
  }
}
