import { dirname } from "node:path";
import { messageOf, UsageError } from "../base/errors.ts";
import { indentedJson } from "../base/json_depth.ts";
import type { Reporter } from "../runner/events.ts";
import { listReporter } from "./list.ts";
import { withLiveStatus } from "./live_status.ts";
import { type Output, outputTo } from "./terminal.ts";

const REPORTERS: Record<string, (output: Output, workspaceRoot: string) => Reporter | Promise<Reporter>> = {
  list: listReporter,
  junit: async (output) => (await import("./junit.ts")).junitReporter(output),
  github: async (output, root) => (await import("./github.ts")).githubReporter(output, root),
  json: (output) => (event) => {
    if (event.type !== "runEnd") return;
    // JSON leaves these control characters raw, and a terminal would obey them.
    const json = indentedJson(event.run, 1).replace(
      /[\x7f-\x9f]/g,
      (char) => `\\u00${char.charCodeAt(0).toString(16)}`,
    );
    output.write(`${json}\n`);
  },
};

/** Checked now, but emptied only when there is something to put in it. */
function fileOutput(path: string): Output {
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, "", { append: true });
  } catch (error) {
    throw new UsageError(`Cannot write the report to ${path}: ${messageOf(error)}`, { next: "Choose another file" });
  }
  let append = false;
  return {
    isTerminal: false,
    write(text) {
      Deno.writeTextFileSync(path, text, { append });
      append = true;
    },
  };
}

/** One reporter that feeds all of `choices`, each `name` or `name=file`. */
export async function createReporter(choices: readonly string[], workspaceRoot: string): Promise<Reporter> {
  const parsed = [...new Set(choices)].map((choice) =>
    /^(\w+)(?:=(.*))?$/s.exec(choice)!.slice(1) as [string, string?]
  );
  const onStdout = parsed.filter(([, file]) => !file).map(([name]) => name);
  // Machine-readable output must have standard output to itself.
  const forMachines = onStdout.filter((name) => name !== "list");
  if (forMachines.length > 1) {
    throw new UsageError(`Cannot print both ${forMachines.join(" and ")} to standard output`, {
      next: `Send one to a file: --reporter ${forMachines[1]}=<file>`,
    });
  }
  const [stdout, stderr] = [outputTo(Deno.stdout), outputTo(Deno.stderr)];
  const reporters = await Promise.all(
    parsed
      .filter(([name, file]) => file || name !== "list")
      .map(([name, file]) => REPORTERS[name]!(file ? fileOutput(file) : stdout, workspaceRoot)),
  );
  reporters.unshift(listReporter(onStdout.includes("list") && !forMachines.length ? stdout : stderr));

  const all: Reporter = (event) => reporters.forEach((report) => report(event));
  return stderr.isTerminal ? withLiveStatus(all, stderr) : all;
}
