/** The background process of `exec` and `tabs`. It is handed their command lines, which it parses as they do. */
import { addressFor } from "../service/shell/address.ts";
import { keepTabs } from "../service/shell/keeper.ts";
import * as exec from "./exec_command.ts";
import { exitCodeOf } from "./exit_codes.ts";
import { watchForInterrupt } from "./interrupt.ts";
import * as tabs from "./tabs_command.ts";

export async function main(): Promise<number> {
  await keepTabs(addressFor(Deno.cwd()), {
    actionFor: ([command, ...args]) => (command === "exec" ? exec : tabs).actionFor(args),
    exitCodeOf,
    signal: watchForInterrupt(),
  });
  return 0;
}
