/** A job's code, as far as the cache must know it. */
import { identify } from "../../base/digest.ts";
import { decodeText } from "../../base/text.ts";
import type { CacheQuery } from "../../evidence/cache/result_cache.ts";
import { loadFile } from "./discover.ts";
import type { PlannedSpec } from "./job.ts";
import type { ModulePool } from "./module_pool.ts";

const WITHOUT_JSX = /\.[cm]?[jt]s$/;
/** An escape could spell any of these words. */
const MAY_REACH_OUT = /\b(import|export|require|__dirname|__filename)\b|\\u/;

/**
 * A script's text stands for its bundle if nothing else can shape that, which spares parsing it.
 * Either way, the spec will run from the very bytes that were read here.
 *
 * @returns Nothing if its file does not load.
 */
export async function codeForCache(
  spec: PlannedSpec,
  pool: Pick<ModulePool, "settings" | "signal">,
): Promise<CacheQuery["bundle"] | undefined> {
  if (spec.failure) return undefined;
  if (spec.loaded) return spec.loaded.bundle;
  const { id } = spec.source;
  const bytes = await spec.source.load().catch(() => undefined);
  if (!bytes) return undefined;
  spec.source = { id, load: () => Promise.resolve(bytes) };
  const code = decodeText(bytes);
  if (WITHOUT_JSX.test(id) && !MAY_REACH_OUT.test(code)) return { code, files: [{ path: id, ...identify(bytes) }] };
  return (spec.loaded = await loadFile(spec.source, pool))?.bundle;
}
