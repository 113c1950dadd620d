/** A chat over a WebSocket, with a heartbeat, and with news that a POST causes. */
import { html, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

export const TOKEN = "tk7Hq2Lm9Xv4Rb8Zc3Nw6Yp1";

const PAGE = `<ul></ul><script>
  const show = (text) => document.querySelector("ul").append(Object.assign(document.createElement("li"), { textContent: text }));
  const socket = window.socket = new WebSocket("/chat", ["chat.v1", "chat.v0"]);
  socket.binaryType = "arraybuffer";
  let beat;
  socket.onopen = () => (show("open " + socket.protocol), beat = setInterval(() => socket.readyState === 1 && socket.send("ping"), 20));
  socket.onclose = ({ code, reason }) => show("closed " + code + " " + reason);
  socket.onmessage = ({ data }) => {
    if (data === "pong") return window.pongs = (window.pongs ?? 0) + 1;
    if (typeof data !== "string") return show("bytes " + new Uint8Array(data));
    const { token, text } = JSON.parse(data);
    window.token ??= token;
    show(text);
  };
  window.say = (text) => {
    // A heartbeat that met the server's close would reset the connection.
    if (text === "bye") clearInterval(beat);
    socket.send(JSON.stringify({ text, token, nonce: Math.random() }));
  };
</script>`;

export function startChat(hostname?: string) {
  const sockets = new Set<WebSocket>();
  const tell = (socket, text, more = {}) => socket.readyState === 1 && socket.send(JSON.stringify({ text, ...more }));
  return startServer({
    "/": html(PAGE),
    "/blank": html("<title>Blank</title>"),
    "/announce": () => (sockets.forEach((socket) => tell(socket, "news")), text("sent")()),
    "/chat"(request) {
      const { socket, response } = Deno.upgradeWebSocket(request, { protocol: "chat.v1" });
      socket.binaryType = "arraybuffer";
      socket.onopen = () => (sockets.add(socket), tell(socket, "welcome", { token: TOKEN }));
      socket.onmessage = ({ data }) => {
        if (data === "ping") return socket.readyState === 1 && socket.send("pong");
        if (typeof data !== "string") return socket.send(new Uint8Array(data).reverse());
        const { text } = JSON.parse(data);
        if (text === "bye") socket.close(4001, "done");
        else tell(socket, `heard ${text}`);
      };
      return response;
    },
  }, hostname);
}
