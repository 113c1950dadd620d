/** The self-test's own server. Its pages store nothing, so they can be opened in a profile of the user's. */

const FORM = `<!doctype html><title>Form</title>
<style>
  body { margin: 0 } iframe { width: 90px; height: 50px } #tip { color: rgb(0, 0, 0) } #tip:hover { color: rgb(255, 0, 0) }
  #box { width: 100px; height: 40px; overflow: auto } #knob { width: 30px; height: 30px; background: teal }
</style>
<div id=box><div style="height: 900px"></div></div><div id=knob></div>
<form action="/next"><input id=field name=q></form>
<button id=button>Button</button> <span id=tip>Tip</span> <a id=link href="/next">Link</a>
<button id=away onclick="location.href = other + '/next'">Away</button>
<button id=ask onclick="log.push(prompt('Name?'))">Ask</button>
<button id=late onclick="requestAnimationFrame(() => requestAnimationFrame(() => log.push('frame')))">Late</button>
<button id=popup onclick="window.open('/next')">Popup</button>
<input id=file type=file>
<script>
  var log = [], other = "http://localhost:" + location.port;
  function watch(id, types, describe = (event) => event.type) {
    for (const type of types.split(" ")) document.getElementById(id).addEventListener(type, (event) => log.push(describe(event)));
  }
  function addFrame(src) {
    return new Promise((onload) => document.body.append(Object.assign(document.createElement("iframe"), { src, onload }))).then(() => {});
  }
</script>`;

const PAGES: Record<string, string> = {
  "/": FORM,
  "/next": "<!doctype html><title>Next</title>",
  "/frame": `<!doctype html><button onclick="parent.postMessage('clicked', '*')">In</button>`,
  "/strict": "<!doctype html><title>Strict</title><input type=checkbox>",
  "/early": "<!doctype html><script>document.title = self.early</script>",
  "/data": "größe",
};

export interface Site extends AsyncDisposable {
  origin: string;
  /** One that refuses connections. */
  deadOrigin: string;
}

export async function startSite(): Promise<Site> {
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, ({ url }) => {
    const { pathname } = new URL(url);
    const headers = {
      "content-type": "text/html; charset=utf-8",
      "cache-control": "no-store",
      ...pathname === "/strict" && { "content-security-policy": "default-src 'none'" },
    };
    return new Response(PAGES[pathname] ?? "", { status: pathname in PAGES ? 200 : 404, headers });
  });
  // Nothing can listen on the near end of a connection, so no other program gets our requests.
  const connection = await Deno.connect({ hostname: "127.0.0.1", port: server.addr.port });
  return {
    origin: `http://127.0.0.1:${server.addr.port}`,
    deadOrigin: `http://127.0.0.1:${connection.localAddr.port}`,
    async [Symbol.asyncDispose]() {
      connection.close();
      stop.abort();
      await server.finished;
    },
  };
}
