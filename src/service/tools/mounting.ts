/** `/api/tools`: mounting, listing and removing. */
import type { Hono } from "hono";
import * as z from "zod";
import { MiB } from "../../base/limits.ts";
import { HttpError, paramsSchema, readJson, route } from "../http/answers.ts";
import type { Service } from "../http/service.ts";
import type { ToolStore } from "./store.ts";
import { MAX_RUN_BYTES } from "./tool_api.ts";

const fitsInARun = (params: unknown) => new Blob([JSON.stringify({ params })]).size <= MAX_RUN_BYTES;

const mountSchema = z.strictObject({
  spec: z.string().min(1),
  title: z.string().trim().min(1).max(200).optional(),
  params: paramsSchema.refine(fitsInARun, `expected at most ${MAX_RUN_BYTES} bytes, as for a run`).optional(),
  page: z.string().includes("<", "expected the page's HTML, not a path or a URL").optional(),
});

export function routeMounting(app: Hono, service: Service, store: ToolStore): void {
  const urlOf = (id: string) => `${service.origin}/tools/${id}/`;

  async function mount(request: Request): Promise<string> {
    const shape = "{ spec, title?, params?, page? }";
    const body = await readJson(request, mountSchema, { maxBytes: 2 * MiB, shape });
    const spec = await service.runs.checkSpec(body.spec);
    for (const [name, value] of Object.entries(body)) {
      const text = JSON.stringify(value);
      if (service.redactor.withoutSecrets(text) === text) continue;
      const message = `Cannot mount the tool: "${name}" holds a secret or the token, which would be stored and shown`;
      throw new HttpError(400, message, "Let the spec call secret(name)");
    }
    // The turn may have ended while the body came.
    service.callerOf(request);
    return await store.add({ spec, title: body.title ?? spec, params: body.params ?? {}, page: body.page });
  }

  route(app, "/api/tools", {
    GET: async () => Response.json({ tools: (await store.list()).map((tool) => ({ ...tool, url: urlOf(tool.id) })) }),
    async POST({ req }) {
      const id = await mount(req.raw);
      service.changes.emit("change", { kind: "tool", id });
      return Response.json({ id, url: urlOf(id) });
    },
  });
  route(app, "/api/tools/:id", {
    async DELETE({ req }) {
      const id = req.param("id")!;
      await store.remove(id);
      service.changes.emit("change", { kind: "tool", id });
      return new Response(null, { status: 204 });
    },
  });
}
