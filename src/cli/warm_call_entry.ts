/**
 * What the launcher starts for `exec` and `tabs`: a few kilobytes that hand the command line to the background process.
 * If none takes it, the whole command is loaded and does the rest.
 */
import { explain, messageOf, TabspecError } from "../base/errors.ts";
import { writeFully } from "../base/standard_streams.ts";
import { inert } from "../base/terminal_text.ts";
import { addressFor } from "../service/shell/address.ts";
import { callKeeper } from "../service/shell/client.ts";
import { exitCodeOf } from "./exit_codes.ts";
import { exitOnInterrupt } from "./exit_on_interrupt.ts";

async function callIfWarm(): Promise<number | undefined> {
  let address;
  try {
    address = addressFor(Deno.cwd());
  } catch {
    // The whole command says so, unless it is only asked for help.
    return undefined;
  }
  try {
    return await callKeeper(address, Deno.args, false);
  } catch (error) {
    const text = error instanceof TabspecError ? explain(error) : messageOf(error);
    writeFully("error", new TextEncoder().encode(`${inert(text)}\n`));
    return exitCodeOf(error);
  }
}

exitOnInterrupt();
const code = await callIfWarm();
if (code !== undefined) Deno.exit(code);
await import(new URL("cli.js", import.meta.url).href);
