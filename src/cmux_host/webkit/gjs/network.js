/** Reports what one resource's load does. */
import { GLib } from "./gi.js";

const BY_DESTINATION = { iframe: "document", frame: "document", style: "stylesheet", empty: "fetch" };
const BY_ACCEPTED = { "text/html": "document", "text/css": "stylesheet", "image/": "image" };

function headersOf(message) {
  const headers = {};
  message.get_http_headers()?.foreach((name, value) => headers[name.toLowerCase()] = value);
  return headers;
}

/** WebKitGTK does not say, so the request's headers must. */
function typeOf({ "sec-fetch-dest": destination, accept = "" }) {
  const accepted = Object.keys(BY_ACCEPTED).find((start) => accept.startsWith(start));
  return BY_DESTINATION[destination] ?? destination ?? BY_ACCEPTED[accepted] ?? "other";
}

export function followResource(resource, firstRequest, report) {
  let exchange;
  let hasFailed = false;
  const tell = (stage, more) => report({ type: "network", stage, exchange: exchange = { ...exchange, ...more } });
  const answer = (response) => tell("response", { status: response.status_code, headers: headersOf(response) });
  const ask = (request) => {
    const headers = headersOf(request);
    exchange = { requestId: GLib.uuid_string_random(), url: request.uri, resourceType: typeOf(headers) };
    tell("request", { method: request.get_http_method() ?? "GET", headers });
  };
  if (!/^https?:/.test(firstRequest.uri)) return;
  ask(firstRequest);
  resource.connect("sent-request", (_, request, redirect) => {
    if (!redirect) return;
    answer(redirect);
    tell("requestfinished");
    ask(request);
  });
  resource.connect("notify::response", (source) => answer(source.response));
  resource.connect("failed", (_, error) => {
    hasFailed = true;
    tell("requestfailed", { failure: error.message });
  });
  resource.connect("finished", () => hasFailed || tell("requestfinished"));
}
