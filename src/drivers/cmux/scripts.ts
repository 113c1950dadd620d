/** The few words of glue that put our built programs into cmux's requests. */
import { assetText } from "../../base/assets.ts";
import { identify } from "../../base/digest.ts";
import { COURIER_GLOBAL, HOOK_GLOBAL, TOOLS_GLOBAL, type Visit } from "../../page/cmux/wire.ts";
import type { DialogPolicy } from "../../page/dialog_policy.ts";

export const HUB = `${HOOK_GLOBAL}.hub`;

/** Hooks of two builds cannot work together. */
export function hookBuild(): string {
  const programs = ["page_cmux_hook.js", "page_cmux_watch.js", "page_cmux_mend.js", "page_cmux_hold.js"] as const;
  return identify(new TextEncoder().encode(programs.map((name) => assetText(name)).join())).digest.slice(-16);
}

/** Expressions for the start of each document. They do no harm when they run twice. */
export function hookScripts({ isBorrowed = false } = {}): string[] {
  const define = `Object.defineProperty(self, "${HOOK_GLOBAL}", { __proto__: null, value: ${
    assetText("page_cmux_hook.js")
  }() })`;
  const hook = `typeof ${HOOK_GLOBAL} === "undefined" ? ${define} : self === top && ${HUB}.listen()`;
  const parts = (["page_cmux_watch.js", "page_cmux_mend.js"] as const).map((name) =>
    `${assetText(name)}(${HOOK_GLOBAL})`
  );
  // A cross-origin frame could not be told that we have left, so it is not touched.
  return isBorrowed
    ? [
      `void (${hook}, self === top && (${HUB}.lease.build = "${hookBuild()}"))`,
      ...parts.map((part) => `void (${HUB} && ${part})`),
    ]
    : [`void (${hook})`, ...parts.map((part) => `void ${part}`)];
}

export function leaseScript(method: "lend" | "giveBack", holder: string): string {
  return `void (self === top && ${HUB}.${method}("${holder}"))`;
}

export function holdScript(servedOrigin: string | undefined): string {
  return `void ${assetText("page_cmux_hold.js")}(${HOOK_GLOBAL}, ${JSON.stringify(servedOrigin ?? null)})`;
}

export function policyScript(policy: DialogPolicy): string {
  return `void (self === top && (${HUB}.policy = ${JSON.stringify(policy)}))`;
}

export function dialogRelayScript(isOn: boolean): string {
  return `void (self === top && (${HUB}.relaysDialogs = ${isOn}))`;
}

/**
 * @param job An expression, in which the courier is `courier`.
 * @param canIsolate Whether this cmux has an isolated world to fall back to.
 */
export function visitScript(visit: Visit, job: string | undefined, canIsolate: boolean): string {
  // cmux runs a script again in its isolated world when its error has these words. That is our way in.
  const leavePageWorld = canIsolate ? `if (typeof ${HOOK_GLOBAL} !== "undefined") throw "unsafe-eval";` : "";
  const courier = `self.${COURIER_GLOBAL} ??= ${assetText("page_cmux_courier.js")}`;
  return `${leavePageWorld}((courier) => courier.visit(${JSON.stringify(visit)}${
    job ? `, () => (${job}\n)` : ""
  }))(${courier})`;
}

export function toolsScript(isInstalled: boolean): string {
  return isInstalled ? TOOLS_GLOBAL : `(self.${TOOLS_GLOBAL} ??= ${assetText("page_cmux_tools.js")})`;
}

/** cmux also runs a new init script at once. The document that has run `exempt` passes it over. */
export function laterScript(source: string): { exempt: string; script: string } {
  const mark = `${HUB}[${JSON.stringify(crypto.randomUUID())}]`;
  return {
    exempt: `void (${mark} = true)`,
    script: `void (self === top && ${mark} || (() => { try {\n${source}\n} catch (error) { reportError(error); } })())`,
  };
}
