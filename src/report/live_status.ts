import { clip } from "../base/text.ts";
import type { Reporter } from "../runner/events.ts";
import { inertLine, type Output, painterFor } from "./terminal.ts";

const ERASE_LINE = "\r\x1b[2K";
const REDRAW_MS = 250;

function columns(): number {
  try {
    return Deno.consoleSize().columns || 80;
  } catch {
    return 80;
  }
}

/** Keeps one line of progress on a terminal, below whatever `inner` prints. */
export function withLiveStatus(inner: Reporter, terminal: Output): Reporter {
  const paint = painterFor(terminal);
  const running = new Map<string, number>();
  let [done, total] = [0, 0];
  let timer: ReturnType<typeof setInterval> | undefined;

  const draw = () => {
    const names = [...running].map(([id, start]) => {
      const seconds = Math.floor((performance.now() - start) / 1000);
      return inertLine(id) + (seconds ? ` (${seconds} s)` : "");
    });
    terminal.write(ERASE_LINE + paint("dim", clip(`  [${done}/${total}] ${names.join(", ")}`, columns() - 1)));
  };
  return (event) => {
    terminal.write(ERASE_LINE);
    inner(event);
    if (event.type === "runEnd" || event.type === "runAbandoned") return clearInterval(timer);
    if (event.type === "runStart") [done, total, timer] = [0, event.total, setInterval(draw, REDRAW_MS)];
    if (event.type === "specStart") running.set(event.id, performance.now());
    if (event.type === "specEnd" && running.delete(event.spec.id)) done++;
    draw();
  };
}
