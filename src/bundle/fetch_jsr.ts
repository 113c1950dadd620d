import * as z from "zod";
import { ImportFailure } from "./bundle_error.ts";
import { Downloads, fetchFailure, runDeno } from "./downloads.ts";
import { readFile } from "./packages.ts";

const Info = z.object({
  modules: z.array(z.object({
    specifier: z.string(),
    local: z.string().nullish(),
    size: z.number().nullish(),
    error: z.string().nullish(),
  })),
  redirects: z.record(z.string(), z.string()),
});

/** A `jsr:` import and all that it imports from the registry, as Deno chose, checked and cached it. */
export class JsrGraph {
  readonly #info: z.infer<typeof Info>;
  readonly #registry: URL;

  constructor(info: z.infer<typeof Info>, registry: URL) {
    this.#info = info;
    this.#registry = registry;
  }

  /** The module for a `jsr:` specifier or a URL, if it is one of the registry's in this graph. */
  find(specifier: string): { url: URL; name: string; bytes: Uint8Array } | undefined {
    const href = this.#info.redirects[specifier] ?? this.#info.redirects[URL.parse(specifier)?.href ?? ""] ?? specifier;
    const module = this.#info.modules.find((module) => module.specifier === href);
    if (module?.error) throw fetchFailure(module.error);
    if (!module?.local || !href.startsWith(this.#registry.href)) return undefined;
    // Named without the registry's address, so that a mirror gives the same digests.
    const name = `jsr:${href.slice(this.#registry.href.length).replace(/^([^/]+\/[^/]+)\//, "$1@")}`;
    // Deno keeps its own notes at the end of a cached file.
    return { url: new URL(href), name, bytes: readFile(module.local, name).subarray(0, module.size ?? undefined) };
  }
}

const graphs = new Downloads<JsrGraph>();

/** Has Deno fetch a `jsr:` specifier into its own cache. */
export function fetchJsr(specifier: string, cwd: string): Promise<JsrGraph> {
  const registry = new URL((Deno.env.get("JSR_URL") ?? "https://jsr.io").replace(/\/?$/, "/"));
  return graphs.get(`${registry} ${specifier}`, async (signal) => {
    const flags = ["--json", "--no-config", "--no-lock", "--no-npm", `--allow-import=${registry.host}`];
    const output = await runDeno(["info", ...flags, specifier], { cwd, signal });
    const graph = new JsrGraph(Info.parse(JSON.parse(output)), registry);
    if (!graph.find(specifier)) throw new ImportFailure("the registry has no such module");
    return graph;
  });
}
