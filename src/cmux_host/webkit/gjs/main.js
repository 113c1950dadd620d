/** The program that holds WebKitGTK. It runs in gjs, and does what ../connection.ts asks. */
import "cairo";
import System from "system";
import { Gtk, WebKit } from "./gi.js";
import { listen, send } from "./pipe.js";
import { Profile } from "./profile.js";

/** Starting a web process is most of the cost of a profile, so some are started ahead. */
const SPARE_PROFILES = 2;
const CLOSINGS_PER_COLLECTION = 4;

const profiles = new Map();
const views = new Map();
const spares = [];
const lasting = [];
const retired = [];
let options;
let lastPopup = 0;
let usualSize = { width: 1280, height: 720 };

function find(map, id) {
  if (!map.has(id)) throw new Error(`the ${map === views ? "view" : "profile"} is closed`);
  return map.get(id);
}

const viewOf = (id) => find(views, id).view;

function addSpares() {
  while (spares.length < SPARE_PROFILES) spares.push(new Profile(options, usualSize));
}

/**
 * A session lasts until its wrapper is collected, and gjs cannot see how much memory that holds, so we collect.
 * WebKit crashes if a cookie manager is freed after its session, so a profile is held through two collections.
 */
function retire(profile) {
  if (retired.push(profile) % CLOSINGS_PER_COLLECTION) return;
  retired.splice(0, retired.length - 2 * CLOSINGS_PER_COLLECTION);
  setTimeout(System.gc, 0);
}

/** The host numbers its views upwards from 1, so popups are numbered downwards. */
function handOut(id, view, owner) {
  view.report = (event) => send({ view: id, event });
  view.onPopup = (popup, url) => {
    owner.addPopup(popup);
    handOut(--lastPopup, popup, owner);
    send({ view: id, popup: lastPopup, url });
  };
  views.set(id, { view, owner });
}

const METHODS = {
  async start(given) {
    options = given;
    // Ephemeral sessions share the network process of a persistent one. Without it, each starts its own.
    const folder = `${options.folder}/unused`;
    const manager = new WebKit.WebsiteDataManager({ base_data_directory: folder, base_cache_directory: folder });
    lasting.push(manager);
    // The session is made at its first use.
    manager.set_itp_enabled(false);
    spares.push(new Profile(options, usualSize));
    await spares[0].ready;
  },
  createProfile({ profile }) {
    profiles.set(profile, spares.shift() ?? new Profile(options, usualSize));
  },
  closeProfile({ profile }) {
    const closing = profiles.get(profile);
    if (!closing) return;
    closing.close();
    for (const [id, { owner }] of views) if (owner === closing) views.delete(id);
    profiles.delete(profile);
    retire(closing);
  },
  cookies: ({ profile }) => find(profiles, profile).cookies(),
  setCookie: ({ profile, cookie }) => find(profiles, profile).setCookie(cookie),
  deleteCookie: ({ profile, cookie }) => find(profiles, profile).deleteCookie(cookie),
  async openView({ profile, view: id, size }) {
    const owner = find(profiles, profile);
    handOut(id, await owner.openView(usualSize = size), owner);
    setTimeout(addSpares, 0);
  },
  closeView({ view: id }) {
    const { view, owner } = views.get(id) ?? {};
    owner?.closeView(view);
    views.delete(id);
  },
  load: ({ view, url }) => viewOf(view).webView.load_uri(url),
  loadHtml({ view, html, baseUrl }) {
    if (baseUrl) viewOf(view).webView.load_alternate_html(html, baseUrl, baseUrl);
    else viewOf(view).webView.load_html(html, null);
  },
  traverse: ({ view, direction }) => viewOf(view).traverse(direction),
  reload: ({ view }) => viewOf(view).webView.reload(),
  call: ({ view, body, world }) => viewOf(view).call(body, world),
  addStartScript: ({ view, source, world }) => viewOf(view).addStartScript(source, world),
  resize: ({ view, width, height }) => viewOf(view).resize(width, height),
  snapshot: ({ view, area }) => viewOf(view).snapshot(area),
  present: ({ view, isShown, isFocused }) => viewOf(view).present(isShown, isFocused),
  watch: ({ view, isWatched }) => viewOf(view).watch(isWatched),
  key: ({ view, input }) => viewOf(view).key(input),
  mouse: ({ view, input }) => viewOf(view).mouse(input),
  insertText: ({ view, text }) => viewOf(view).insertText(text),
  answerDialog: ({ view, id, accept, text }) => viewOf(view).prompts.answerDialog(id, accept, text),
  answerFileChooser: ({ view, id, paths }) => viewOf(view).prompts.answerChooser(id, paths),
  setUserAgent: ({ view, userAgent }) => viewOf(view).webView.get_settings().set_user_agent(userAgent ?? null),
};

async function answer({ id, method, params }) {
  try {
    send({ id, result: await METHODS[method](params) ?? null });
  } catch (error) {
    send({ id, error: String(error?.message ?? error) });
  }
}

Gtk.init(null);
listen(answer, Gtk.main_quit);
Gtk.main();
