import { clip, quote } from "../base/text.ts";

const START_LIMIT_MS = 30_000;

/**
 * Asks a browser for its version, which shows that it starts: a file may be there and still lack its libraries.
 *
 * @throws If it does not answer.
 */
export async function browserVersion(path: string): Promise<string> {
  const signal = AbortSignal.timeout(START_LIMIT_MS);
  const { success, code, stdout, stderr } = await new Deno.Command(path, { args: ["--version"], signal }).output();
  const lastLine = (bytes: Uint8Array) => new TextDecoder().decode(bytes).trim().split("\n").at(-1);
  if (success) return lastLine(stdout) || "a browser";
  const reason = signal.aborted ? `no answer in ${START_LIMIT_MS} ms` : lastLine(stderr) || `exit code ${code}`;
  throw new Error(`${quote(path)} does not start: ${clip(reason, 400)}`);
}
