/** Whatever serves a cmux socket, as `tabspec bench` reaches and names it. */
import type { WayChoice } from "../../tab/capabilities.ts";
import type { BenchIdentity, RunningBackend } from "../../tab/driver_descriptor.ts";
import { Meter } from "./socket/mod.ts";
import { EitherWayBackend } from "./ways.ts";

const HOST_BUNDLE = "tabspec.cmux-host";
const APP_BUNDLE = /^com\.cmuxterm\.app(\.|$)/;

/** Only the program's own word makes it the app. The id differs too, so that a baseline never mixes them up. */
export function identifySocket(bundle: string | undefined, version: string): BenchIdentity {
  if (bundle === HOST_BUNDLE) {
    return { id: "socket-host", kind: "host", label: "a running cmux host, not the cmux app", version };
  }
  if (APP_BUNDLE.test(bundle ?? "")) return { id: "cmux", kind: "app", label: "the cmux app", version };
  return { id: "socket", kind: "unidentified", label: "an unidentified server of cmux's protocol", version };
}

/** @param known What serves the socket, if we started it ourselves. */
export async function reachSocket(
  socket: string | undefined,
  owned: AsyncDisposableStack,
  known?: Omit<BenchIdentity, "version">,
  way: WayChoice = "auto",
): Promise<RunningBackend> {
  const meter = new Meter();
  const backend = owned.use(new EitherWayBackend(socket, way, meter));
  // The engine alone: "cmux" in front of it would read as the app.
  const version = (await backend.version()).replace(/^cmux \((.*)\)$/, "$1");
  const identify = async () => known ? { ...known, version } : identifySocket(await backend.identify(), version);
  return { backend, meter, identify };
}
