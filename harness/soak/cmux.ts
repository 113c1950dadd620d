/** A cmux host for one round, behind a proxy that can drop its sockets. */
import assert from "node:assert/strict";
import { cmuxEnv, lookAt } from "../cmux_driver/manners.ts";
import { startProxy } from "../cmux_driver/proxy.ts";
import { startCli } from "../support/cli.ts";
import { eventually } from "../support/expect.ts";
import { createProject } from "../support/project.ts";

const START_LIMIT_MS = 120_000;
const isClick = ({ params }) => /"type":"mouseDown"/.test(params.script ?? "");

export async function startCmux(engine) {
  await using owned = new AsyncDisposableStack();
  const project = owned.use(createProject());
  const socket = project.path("cmux.sock");
  const host = owned.use(startCli(project, ["cmux-host", "--socket", socket, "--engine", engine]));
  await host.reach(eventually(() => assert.match(host.seen.stdout, /listening on/), START_LIMIT_MS));

  const inFlight = new Map();
  let trap;
  const proxy = owned.use(startProxy({ socket }, {
    async intercept(request, forward) {
      if (trap && isClick(request)) {
        const { isDelivered, onSprung } = trap;
        trap = undefined;
        if (isDelivered) await forward();
        return void onSprung();
      }
      const cut = Promise.withResolvers();
      inFlight.set(request, cut.resolve);
      return await Promise.race([forward(), cut.promise]).finally(() => inFlight.delete(request));
    },
  }));
  const cmux = {
    host,
    project,
    env: cmuxEnv({ tmp: project.root }, proxy.socket),
    look: () => lookAt({ socket }),
    before: await lookAt({ socket }),
    /** A surface whose id was never heard cannot be closed. */
    hasLostSurface: false,
    /** Closes every connection that waits for a reply. */
    dropSockets() {
      for (const [{ method }, cut] of inFlight) {
        cmux.hasLostSurface ||= method === "browser.open_split";
        cut();
      }
    },
    /** Loses the next click, or only its reply. */
    loseClick: (isDelivered, onSprung) => void (trap = { isDelivered, onSprung }),
    mend: () => void (trap = undefined),
  };
  const resources = owned.move();
  return Object.assign(cmux, { [Symbol.asyncDispose]: () => resources.disposeAsync() });
}
