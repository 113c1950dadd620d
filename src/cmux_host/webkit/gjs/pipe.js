/** JSON lines over the standard streams. */
import { Gio, GLib } from "./gi.js";

const output = new Gio.UnixOutputStream({ fd: 1 });
const input = new Gio.DataInputStream({ base_stream: new Gio.UnixInputStream({ fd: 0 }), buffer_size: 1 << 16 });

export function send(message) {
  // WebKit's processes share this stream, and may have left a line unfinished.
  output.write_all(new TextEncoder().encode(`\n${JSON.stringify(message)}\n`), null);
}

export function listen(onMessage, onEnd) {
  input.read_line_async(GLib.PRIORITY_DEFAULT, null, (_, result) => {
    const [line] = input.read_line_finish_utf8(result);
    if (line === null) return onEnd();
    listen(onMessage, onEnd);
    onMessage(JSON.parse(line));
  });
}
