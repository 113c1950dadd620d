import { ProcessGroup } from "../../src/base/cleanup.ts";
import { findBrowser } from "../../src/install/find_browser.ts";

/** A browser as someone else would have started it: on a port, and with each site in a process of its own. */
export async function startRemoteBrowser(folder, flags = []) {
  const { path } = await findBrowser({ headed: false });
  const child = new Deno.Command(path, {
    args: [
      "--headless",
      "--remote-debugging-port=0",
      "--site-per-process",
      "--disable-gpu",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-dev-shm-usage",
      `--user-data-dir=${folder}/remote-profile`,
      ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
      ...flags,
      "about:blank",
    ],
    stdin: "null",
    stdout: "null",
    stderr: "piped",
    detached: true,
  }).spawn();
  const group = new ProcessGroup(child.pid, child.status);
  const listening = Promise.withResolvers();
  const reading = (async () => {
    let output = "";
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      const url = /DevTools listening on (\S+)\n/.exec(output += text)?.[1];
      if (url) listening.resolve(url);
    }
    listening.reject(new Error(`The browser ended:\n${output}`));
  })();
  const ws = await listening.promise;
  return {
    ws,
    http: `http://${new URL(ws).host}`,
    args: ["--connect", ws],
    /** One command, over a connection of its own. */
    async ask(method, params) {
      const socket = new WebSocket(ws);
      await new Promise((resolve, reject) => Object.assign(socket, { onopen: resolve, onerror: reject }));
      socket.send(JSON.stringify({ id: 1, method, params }));
      const { data } = await new Promise((resolve) => socket.onmessage = resolve);
      await new Promise((resolve) => Object.assign(socket, { onclose: resolve }).close());
      return JSON.parse(data).result;
    },
    async [Symbol.asyncDispose]() {
      group.kill();
      await Promise.all([child.status, reading]);
    },
  };
}
