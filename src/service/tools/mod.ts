/** Mounted tools: a spec as a small app. docs/reference/tools.md describes them. */
import { join } from "node:path";
import type { Hono } from "hono";
import type { Service } from "../http/service.ts";
import { routeMounting } from "./mounting.ts";
import { routePages } from "./pages.ts";
import { ToolStore } from "./store.ts";
import { routeToolApi } from "./tool_api.ts";

export function mountTools(app: Hono, service: Service): void {
  const store = new ToolStore(join(service.stateFolder, "tools"));
  routeMounting(app, service, store);
  routeToolApi(app, service, store);
  routePages(app, store);
}
