/** The one server that every contender is pointed at. */
import { fileURLToPath } from "node:url";
import { Workspace } from "../src/base/workspace.ts";
import { type LocalServer, serveLocally } from "../src/network/local_server.ts";
import { siteSource } from "../src/network/site_files.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export function serveBenchSite(): LocalServer {
  const mounts = {
    "/": `${ROOT}fixtures/shop`,
    "/bench": `${ROOT}fixtures/bench`,
    "/vendor/swagger-ui": `${ROOT}node_modules/swagger-ui-dist`,
  };
  const files = siteSource({ workspace: new Workspace(ROOT), mounts }, () => {});
  return serveLocally((request) => {
    if (!request.url.endsWith("/api/sign-up")) return files(request);
    const { name, email, terms } = JSON.parse(new TextDecoder().decode(request.body));
    return Promise.resolve(Response.json({ ok: terms === "on" && email.includes("@"), greeting: `Welcome, ${name}` }));
  });
}
