/** The live page at `/`. It holds no data: its script asks `/api/` for all of it, with the token. */
import type { Hono } from "hono";
import { assetStyle, assetText } from "../../base/assets.ts";
import { quote } from "../../base/text.ts";
import { STATE_POLICY } from "../../report/html/model.ts";
import { hashSource } from "../../report/html/page.ts";
import { namerCode } from "../../report/html/state_files.ts";
import { HttpError, route } from "../http/answers.ts";
import { htmlResponse, ownPage } from "../http/html_page.ts";
import type { Service } from "../http/service.ts";
import { NAMER_GLOBAL, STATE_FRAME_PATH } from "./model.ts";
import { inlinePreviews } from "./previews.ts";

export function mountLivePage(app: Hono, { runs }: Service): void {
  route(app, "/", {
    async GET({ req }) {
      const { origin } = new URL(req.url);
      const script = `globalThis.${NAMER_GLOBAL}=${namerCode()};\n${assetText("live_app.js")}`;
      return ownPage({
        title: "tabspec",
        style: await assetStyle("live_style.js"),
        body: `<noscript>This page needs JavaScript.</noscript>\n<script>${script}</script>`,
        policy: [
          `script-src ${hashSource(script)}`,
          `connect-src ${origin}/api/`,
          `frame-src ${origin}/tools/ ${origin}${STATE_FRAME_PATH}`,
          "frame-ancestors 'none'",
        ],
      });
    },
  });

  // A state needs inline styles. With a policy of its own, the page that holds the token need not allow them.
  route(app, STATE_FRAME_PATH, {
    GET: () => htmlResponse("", [...STATE_POLICY.split("; "), "sandbox allow-same-origin", "frame-ancestors 'self'"]),
  });

  route(app, "/api/runs/:id/previews/:spec", {
    async GET({ req }) {
      const [id, index] = [req.param("id")!, req.param("spec")!];
      const [{ record }, folder] = await Promise.all([runs.get(id), runs.folderOf(id)]);
      const spec = /^\d+$/.test(index) ? record?.specs[Number(index)] : undefined;
      if (spec && folder) return Response.json(await inlinePreviews(id, folder, spec));
      throw new HttpError(404, `Cannot find spec ${quote(index)} of the run`, "Give its index in record.specs");
    },
  });
}
