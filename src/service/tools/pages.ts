/** What a browser loads of a tool: a shell, the page in its frame, and the client. */
import type { Context, Hono } from "hono";
import { assetStyle, assetText } from "../../base/assets.ts";
import { hashSource } from "../../report/html/page.ts";
import { route } from "../http/answers.ts";
import { escapeHtml, htmlResponse, ownPage } from "../http/html_page.ts";
import { FORM_ELEMENT, type FormModel, SANDBOX } from "./model.ts";
import type { Tool, ToolStore } from "./store.ts";

const CLIENT = "tabspec-tool.js";
const SHELL_STYLE = ":root{color-scheme:light dark}iframe{position:fixed;inset:0;width:100%;height:100%;border:0;" +
  "background:#fff}";

/** A page may always navigate itself, whatever its policy. In this frame it has nowhere to go. */
function shell({ title, hasPage }: Tool, base: string): Response {
  const frame = `title="${escapeHtml(title)}" sandbox="${SANDBOX}" referrerpolicy="no-referrer"`;
  const policy = [`sandbox ${SANDBOX}`, `frame-src ${base}page`];
  if (hasPage) return ownPage({ title, style: SHELL_STYLE, body: `<iframe src="page" ${frame}></iframe>`, policy });
  const script = assetText("tool_shell.js");
  return ownPage({
    title,
    style: SHELL_STYLE,
    body: `<iframe ${frame}></iframe>\n<script>${script}</script>`,
    policy: [...policy, `script-src ${hashSource(script)}`],
  });
}

async function page(store: ToolStore, tool: Tool, base: string): Promise<Response> {
  const confined = [`sandbox ${SANDBOX}`, `connect-src ${base}api/`];
  const { title, params, hasPage } = tool;
  if (hasPage) {
    const inline = ["style-src 'unsafe-inline'", "img-src data: blob:", "font-src data:"];
    return htmlResponse(await store.pageOf(tool), [
      ...confined,
      `script-src 'unsafe-inline' ${base}${CLIENT}`,
      ...inline,
    ]);
  }
  const script = assetText("tool_form.js");
  const model = JSON.stringify({ title, params } satisfies FormModel).replaceAll("<", "\\u003c");
  return ownPage({
    title,
    style: await assetStyle("tool_style.js"),
    body: `<script type="application/json" id="${FORM_ELEMENT}">${model}</script>
<script src="${CLIENT}"></script>
<script>${script}</script>`,
    policy: [...confined, `script-src ${hashSource(script)} ${base}${CLIENT}`],
  });
}

function client(): Response {
  return new Response(assetText("tool_client.js"), {
    headers: { "content-type": "text/javascript; charset=utf-8", "x-content-type-options": "nosniff" },
  });
}

export function routePages(app: Hono, store: ToolStore): void {
  const serve = (path: string, answer: (tool: Tool, base: string) => Response | Promise<Response>) =>
    route(app, `/tools/:tool${path}`, {
      async GET({ req }: Context) {
        const id = req.param("tool")!;
        // The host as the browser names it, which may be `localhost`. The app has checked it.
        return await answer(await store.get(id), `${new URL(req.url).origin}/tools/${id}/`);
      },
    });
  serve("", (_, base) => new Response(null, { status: 308, headers: { location: base } }));
  serve("/", shell);
  serve("/page", (tool, base) => page(store, tool, base));
  serve(`/${CLIENT}`, client);
}
