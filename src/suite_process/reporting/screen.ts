/** The terminal, which all built-in reporters share. */
import { inert, inertLine, type Paint, painter } from "../../base/terminal_text.ts";

export type Environment = Record<string, string | undefined>;

export interface Stream {
  write(text: string, done?: () => void): unknown;
  isTTY?: boolean;
  columns?: number;
}

export interface Host {
  env: Environment;
  stdout: Stream;
  stderr: Stream;
}

export function withoutColours(text: string): string {
  // deno-lint-ignore no-control-regex
  return text.replace(/\x1b\[[\d;]*m/g, "");
}

/** Text of a test or a page, without its colours, and with other control characters shown. */
export function harmless(text: string): string {
  return inert(withoutColours(text));
}

export class Screen {
  readonly isTerminal: boolean;
  readonly paint: Paint;
  readonly #width: number;
  #hasStatus = false;
  #isInLine = false;

  constructor(private host: Host) {
    const { env, stdout } = host;
    const forced = (value: string | undefined) => value ? !/^(0|false)$/.test(value) : undefined;
    this.isTerminal = forced(env.PLAYWRIGHT_FORCE_TTY) ?? (!!stdout.isTTY && env.TERM !== "dumb");
    this.paint = painter(!env.NO_COLOR && (forced(env.FORCE_COLOR) ?? this.isTerminal));
    this.#width = Number(/^\d\d+/.exec(env.PLAYWRIGHT_FORCE_TTY ?? "")?.[0]) || stdout.columns || 100;
  }

  /** `text` must be harmless already. */
  write(text: string, stream: "stdout" | "stderr" = "stdout"): void {
    if (this.#hasStatus) this.host.stdout.write("\r\x1b[2K");
    this.#hasStatus = false;
    if (!text) return;
    this.host[stream].write(text);
    if (stream === "stdout") this.#isInLine = !text.endsWith("\n");
  }

  /** Writes `text` on lines of its own. */
  line(text = ""): void {
    this.write(`${this.#isInLine ? "\n" : ""}${text}\n`);
  }

  /** On a terminal, shows one line until the next write. */
  status(text: string): void {
    if (!this.isTerminal) return;
    this.write(this.#isInLine ? "\n" : "");
    // With wrapping off, wide characters cannot spill into a line that would stay.
    this.host.stdout.write(`\x1b[?7l${inertLine(text).slice(0, this.#width).toWellFormed()}\x1b[?7h`);
    this.#hasStatus = true;
  }

  /** Resolves once the process may exit without losing output. */
  async flush(): Promise<void> {
    this.write("");
    for (const stream of [this.host.stdout, this.host.stderr]) {
      await new Promise<void>((done) => stream.write("", () => done()));
    }
  }
}
