/** Copies what page states need into the report, each blob as a script that is loaded when a state is shown. */
import { assetText } from "../../base/assets.ts";
import { identify } from "../../base/digest.ts";
import { toBase64 } from "../../base/value_codec.ts";
import { attemptsOf, type SpecRecord } from "../../evidence/record.ts";
import { blobPath } from "../../evidence/run_folder.ts";
import { resourcesOf } from "../../evidence/states/read.ts";
import { blobFileName, CHUNK_CALLBACK } from "./model.ts";
import type { ReportFolder } from "./report_folder.ts";

/** A page on disk may not fetch, but may load a script. As a literal, data would lose a key `__proto__`. */
export function dataScript(text: string): Uint8Array {
  return new TextEncoder().encode(`${CHUNK_CALLBACK}(${JSON.stringify(text)})\n`);
}

/** A `Namer`. The selector engine reads globals, and no script runs in a state's frame. So it is handed that frame's. */
export function namerCode(): string {
  const code = assetText("page_picker.js");
  const classes = new Set(code.match(/\b((HTML|SVG)\w*Element|Element|Node|ShadowRoot|Document)\b/g));
  const globals = ["window", "document", ...classes].join(",");
  return `({${globals}})=>${code}`;
}

export class StateFiles {
  /** The picker's file, once a spec has had states. */
  picker: string | undefined;
  readonly #copied = new Set<string>();

  constructor(readonly folder: ReportFolder) {}

  async add(runFolder: string, spec: SpecRecord): Promise<void> {
    for (const { states, responses, earlierResources } of attemptsOf(spec)) {
      if (!states) continue;
      this.picker ??= await this.folder.put(new TextEncoder().encode(`${CHUNK_CALLBACK}(${namerCode()})\n`), "js");
      const resources = Object.values({ ...earlierResources, ...resourcesOf({ responses }) });
      for (const { digest } of [states.pack, ...states.texts, ...resources]) {
        if (this.#copied.has(digest)) continue;
        const bytes = await Deno.readFile(blobPath(runFolder, digest)).catch(() => undefined);
        // Its preview tells of the damage.
        if (!bytes || identify(bytes).digest !== digest) continue;
        this.#copied.add(digest);
        await this.folder.putAs(blobFileName(digest), dataScript(toBase64(bytes)));
      }
    }
  }
}
