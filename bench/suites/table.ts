/** The table of suites. It is `suites.json` in the folder of checkouts, outside the repository like the suites. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";

const rowSchema = z.strictObject({
  /** As `owner/name`. */
  repository: z.string(),
  commit: z.string().regex(/^[0-9a-f]{40}$/),
  /** Its clone, from the folder of checkouts. By default, the suite's name. */
  checkout: z.string().optional(),
  /** Shell commands that install and build, each run at the top of the clone. */
  prepare: z.array(z.string()),
  /** Where the runners start, from the top of the clone. */
  folder: z.string().default("."),
  args: z.array(z.string()).default([]),
  /** Flags that only tabspec has. */
  ownArgs: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  /** Reporters to run beside `json`. */
  reporters: z.array(z.string()).default([]),
  workers: z.int().positive().default(2),
  /** What it shows that the others do not. */
  style: z.string(),
});

export interface Suite extends z.infer<typeof rowSchema> {
  name: string;
  /** The folder of checkouts. This and the other paths are absolute. */
  home: string;
  checkout: string;
  /** Where its verdicts, reports and logs are kept. */
  results: string;
}

/** @param names Of the suites wanted, or none for all. */
export async function readSuites(home: string, names: string[]): Promise<Suite[]> {
  const path = join(home, "suites.json");
  if (!existsSync(path)) throw new Error(`There is no ${path}. bench/suites/table.ts describes its rows`);
  const { data: rows, error } = z.record(z.string(), rowSchema).safeParse(JSON.parse(await Deno.readTextFile(path)));
  if (error) throw new Error(`Cannot use ${path}:\n${z.prettifyError(error)}`);
  return (names.length ? names : Object.keys(rows)).map((name) => {
    if (!Object.hasOwn(rows, name)) throw new Error(`There is no suite "${name}". Use ${Object.keys(rows).join(", ")}`);
    const row = rows[name]!;
    const checkout = join(home, row.checkout ?? name);
    return { ...row, name, home, checkout, folder: join(checkout, row.folder), results: join(home, "results", name) };
  });
}
