/** Which variables of the environment each test has been seen to read. Their values are part of its key in the cache. */
import { join } from "node:path";
import * as z from "zod";
import { writeAtomically } from "../evidence/run_folder.ts";
import { ALL_VARIABLES, type Environment } from "../protocol/suite.ts";

const FORMAT = 1;
const schema = z.object({ format: z.literal(FORMAT), names: z.record(z.string(), z.array(z.string())) });
/** A shell changes these by itself, and code that copies the environment reads them without meaning to. */
const OF_THE_SHELL = /^(_|OLDPWD|SHLVL)$/;

/** A list that is lost or out of date does no harm: a result is found only by the list that it was stored under. */
export class ReadVariables {
  private constructor(readonly path: string, readonly names: Map<string, string[]>) {}

  static async open(root: string): Promise<ReadVariables> {
    const path = join(root, ".tabspec", "variables.json");
    const stored = await Deno.readTextFile(path).then((text) => schema.parse(JSON.parse(text))).catch(() => undefined);
    return new ReadVariables(path, new Map(Object.entries(stored?.names ?? {})));
  }

  valuesFor(id: string, env: Environment): Map<string, string> {
    const meant = (names: string[]) => names.filter((name) => !OF_THE_SHELL.test(name)).sort();
    const valueOf = (name: string) => name === ALL_VARIABLES ? meant(Object.keys(env)) : env[name] ?? null;
    return new Map(meant(this.names.get(id) ?? []).map((name) => [name, JSON.stringify(valueOf(name))]));
  }

  async save(): Promise<void> {
    await writeAtomically(this.path, JSON.stringify({ format: FORMAT, names: Object.fromEntries(this.names) })).catch(
      () => {},
    );
  }
}
