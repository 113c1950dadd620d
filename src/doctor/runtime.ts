import manifest from "../../package.json" with { type: "json" };
import { EnvironmentError, messageOf } from "../base/errors.ts";
import { VERSION } from "../base/version.ts";
import { examine, type Finding } from "./finding.ts";

/** These hold native code, which is missing if node_modules came from another kind of machine. */
const NATIVE_LIBRARIES = {
  async esbuild() {
    const { transform, stop, version } = await import("esbuild");
    await transform("1").finally(stop);
    return version;
  },
  sharp: async () => (await import("sharp")).default.versions.sharp,
};

export function checkRuntime(): Promise<Finding> {
  return examine(async () => {
    const oldest = manifest.dependencies.deno.replace("^", "");
    const { deno } = Deno.version;
    if (deno.localeCompare(oldest, "en", { numeric: true }) < 0) {
      throw new EnvironmentError(`Cannot rely on Deno ${deno} at ${Deno.execPath()}: tabspec needs ${oldest} or later`);
    }
    const libraries = await Promise.all(
      Object.entries(NATIVE_LIBRARIES).map(async ([name, load]) => {
        const version = await load().catch((cause) => {
          throw new EnvironmentError(`Cannot load ${name}: ${messageOf(cause).trim().split("\n")[0]}`, { cause });
        });
        return `${name} ${version}`;
      }),
    );
    return [`tabspec ${VERSION}`, `Deno ${deno}`, ...libraries].join(", ");
  }, "Run npm install on this machine, without --omit=optional");
}
