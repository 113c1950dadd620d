import * as z from "zod";
import { UsageError } from "../../base/errors.ts";
import { pathSchema, setting, SPEC_COMMANDS } from "../../base/setting.ts";
import { describeDriver, type SharedSettings } from "../../tab/driver_descriptor.ts";

const CMUX_SETTINGS = {
  // The browser's version stands for it in the cache's key.
  cmuxSocket: setting({
    schema: pathSchema,
    defaultText: "found as cmux's own CLI does",
    flag: { name: "cmux-socket", value: "<path>", commands: [...SPEC_COMMANDS, "verify", "doctor"] },
    variables: ["CMUX_SOCKET_PATH", "CMUX_SOCKET"],
    help: "cmux's socket",
    countsIn: [],
    library: "run and openTab",
    // A relay is named by its host and port.
    withPaths: (socket, toAbsolute) => /^[\w.]+:\d+$/.test(socket) ? socket : toAbsolute(socket),
  }),
  cmuxWay: setting({
    schema: z.enum(["auto", "repl", "methods"]),
    default: "auto",
    flag: { name: "cmux-way", value: "<way>", commands: [...SPEC_COMMANDS, "verify", "doctor"] },
    help: "How to drive cmux: auto, repl or methods",
    details: "`auto` takes the REPL where cmux has it. See [the two ways](drivers.md#the-two-ways-of-driving-cmux).",
    countsIn: ["cache"],
    library: "run and openTab",
  }),
};

function refuseInterception({ allowHosts, record, site, baseUrl }: SharedSettings): void {
  if (allowHosts) {
    throw new UsageError("Cannot use --allow-host with the cmux driver: cmux has no way to limit where pages connect", {
      next: "Use the headless driver, or leave it out",
    });
  }
  if (record && !site && !baseUrl) {
    throw new UsageError("Cannot record on cmux without a base URL: only that origin's documents can be recorded", {
      next: "Pass --base-url <url> or --site <dir>",
    });
  }
}

export const cmux = describeDriver({
  name: "cmux",
  settings: CMUX_SETTINGS,
  // cmux shows one tab at a time.
  capabilities: { engine: "webkit", canAttach: true, defaultWorkers: 1 },
  checkSettings: refuseInterception,
  backendOptions: ({ cmuxSocket, cmuxWay }) => ({ socket: cmuxSocket, way: cmuxWay }),
  createBackend: async ({ socket, way }) => new (await import("./ways.ts")).EitherWayBackend(socket, way),
  doctor: {
    topic: "cmux",
    advice: "Check that cmux is running and has a window open",
    async check({ cmuxSocket }, { isNeeded, openOneTab }) {
      const { address, accessMode } = await (await import("./describe.ts")).describeCmux(cmuxSocket);
      const reached = `${address} lets us in, with access mode ${accessMode}`;
      // A tab shows in the user's window for a moment, so it is opened only if cmux is to be used.
      return isNeeded ? `${reached}; ${await openOneTab()} opened a tab` : reached;
    },
  },
  bench: {
    cmux: {
      isOurs: false,
      heeds: () => ["cmuxSocket", "cmuxWay"],
      start: async ({ cmuxSocket, cmuxWay }, owned) =>
        (await import("./bench.ts")).reachSocket(cmuxSocket, owned, undefined, cmuxWay),
    },
  },
});
