/** The live page's start: gets the token, and keeps it for this tab alone. */
import { notice } from "../../../report/html/view/blobs.ts";
import { setDataLoader } from "../../../report/html/view/data_files.ts";
import { el, withAttributes } from "../../../report/html/view/dom.ts";
import { takeToken } from "./address.ts";
import { Api } from "./api.ts";
import { Dashboard } from "./dashboard.ts";
import { withStorage } from "./tab_storage.ts";

const STORAGE_KEY = "tabspec-token-1";
let dashboard: Dashboard | undefined;

function askForToken(complaint?: string): void {
  dashboard?.disconnect();
  dashboard = undefined;
  withStorage((storage) => storage.removeItem(STORAGE_KEY));
  const input = withAttributes(el("input"), { type: "password", "aria-label": "Token", placeholder: "Token" });
  Object.assign(input, { required: true, autocomplete: "off" });
  const form = el(
    "form",
    "sign-in stack",
    el("h1", "", "tabspec serve"),
    el("p", "dim", "Enter the token that the server printed, or the value of TABSPEC_TOKEN."),
    input,
    complaint && withAttributes(notice(complaint), { role: "alert" }),
    el("button", "chip primary", "Connect"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    start(input.value.trim());
  });
  document.body.replaceChildren(form);
  input.focus();
}

function signOut(): void {
  withStorage((storage) => storage.clear());
  history.replaceState(null, "", location.pathname);
  askForToken();
}

function start(token: string): void {
  const refuse = () => askForToken("The server refuses that token. One that it generates is new at each start.");
  // A header could not carry it.
  if (!/^[ -~]+$/.test(token)) return refuse();
  withStorage((storage) => storage.setItem(STORAGE_KEY, token));
  dashboard?.disconnect();
  dashboard = new Dashboard(new Api(token), refuse, signOut);
  dashboard.connect();
}

setDataLoader(async (path) => await (await dashboard!.api.fetch(...path.split("/"))).text());
addEventListener("hashchange", () => {
  const token = takeToken();
  if (token) start(token);
  else dashboard?.followAddress();
});
// A browser has six connections to a server. Tabs in the background must not hold them all.
document.addEventListener("visibilitychange", () => document.hidden ? dashboard?.disconnect() : dashboard?.connect());

const token = takeToken() || withStorage((storage) => storage.getItem(STORAGE_KEY));
if (token) start(token);
else askForToken();
