/** An X display of our own, for a machine that has none. */
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { EnvironmentError } from "../../base/errors.ts";
import { Program } from "./program.ts";

/** An Xauthority file with one new secret, good for any address and display number. */
function authority(): Uint8Array {
  const field = (bytes: Uint8Array) => [0, bytes.length, ...bytes];
  const any = field(new Uint8Array());
  const scheme = field(Buffer.from("MIT-MAGIC-COOKIE-1"));
  return Uint8Array.from([0xff, 0xff, ...any, ...any, ...scheme, ...field(randomBytes(16))]);
}

export class Display implements AsyncDisposable {
  readonly #server: Program;
  readonly #authority: string;

  constructor(folder: string, env: Record<string, string>) {
    this.#authority = join(folder, "Xauthority");
    Deno.writeFileSync(this.#authority, authority(), { mode: 0o600 });
    this.#server = new Program("Xvfb", [
      ...["-displayfd", "1", "-auth", this.#authority, "-screen", "0", "1920x1080x24", "-dpi", "96", "-noreset"],
      // That leaves the abstract socket, which has no file to leave behind.
      ...["-nolisten", "tcp", "-nolisten", "unix"],
      // Loading a GL driver is most of the time that it takes to start.
      ...["-extension", "GLX"],
    ], env);
  }

  /** The variables that lead a client to this display, once it is up. */
  async variables(): Promise<Record<string, string>> {
    let text = "";
    for await (const piece of this.#server.child.stdout.pipeThrough(new TextDecoderStream())) {
      text += piece;
      // Given a bare `:N`, WebKit's sandbox would look for a socket file, and cut off the abstract socket.
      if (text.endsWith("\n")) return { DISPLAY: `unix:${text.trim()}`, XAUTHORITY: this.#authority };
    }
    throw new EnvironmentError(`The WebKit engine has no display: ${await this.#server.ended}`);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#server[Symbol.asyncDispose]();
  }
}
