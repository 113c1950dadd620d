/** The live page at `/`. It holds no data: its script asks `/api/` for all of it, with the token. */
import type { Hono } from "hono";
import { assetStyle, assetText } from "../../base/assets.ts";
import { quote } from "../../base/text.ts";
import { hashSource } from "../../report/html/page.ts";
import { HttpError, route } from "../http/answers.ts";
import { ownPage } from "../http/html_page.ts";
import type { Service } from "../http/service.ts";
import { inlinePreviews } from "./previews.ts";

export function mountLivePage(app: Hono, { runs }: Service): void {
  route(app, "/", {
    async GET({ req }) {
      const { origin } = new URL(req.url);
      const script = assetText("live_app.js");
      return ownPage({
        title: "tabspec",
        style: await assetStyle("live_style.js"),
        body: `<noscript>This page needs JavaScript.</noscript>\n<script>${script}</script>`,
        policy: [
          `script-src ${hashSource(script)}`,
          `connect-src ${origin}/api/`,
          `frame-src ${origin}/tools/`,
          "frame-ancestors 'none'",
        ],
      });
    },
  });

  route(app, "/api/runs/:id/previews/:spec", {
    async GET({ req }) {
      const [id, index] = [req.param("id")!, req.param("spec")!];
      const [{ record }, folder] = await Promise.all([runs.get(id), runs.folderOf(id)]);
      const spec = /^\d+$/.test(index) ? record?.specs[Number(index)] : undefined;
      if (spec && folder) return Response.json(await inlinePreviews(folder, spec));
      throw new HttpError(404, `Cannot find spec ${quote(index)} of the run`, "Give its index in record.specs");
    },
  });
}
