/** Gives an assertion what the config's `expect` says, and the exact path of its baseline. */
import { relative, resolve } from "node:path";
import process from "node:process";
import type { SnapshotKind, Snapshots } from "./paths.ts";

type Options = Record<string, unknown> & { name?: string | string[] };

const SIGNATURES = { ".png": /^89504e47/, ".jpg": /^ffd8ff/ };

function endingFor(subject: unknown): string {
  if (typeof subject === "string") return ".txt";
  const start = subject instanceof Uint8Array
    ? [...subject.subarray(0, 4)].map((byte) => byte.toString(16)).join("")
    : "";
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0] ?? ".dat";
}

/** A name may come before the options, or among them. */
function partName([first, second]: unknown[]): Options {
  return typeof first === "string" || Array.isArray(first)
    ? { ...second as Options, name: first }
    : { ...first ?? second as Options };
}

/** @returns Undefined for an assertion that the config says to ignore. */
export function prepareAssertion(member: string, args: unknown[], snapshots: Snapshots): unknown[] | undefined {
  const { project: { expect, ignoreSnapshots }, configDir } = snapshots.place;
  const matcher = /^expect\.(?:not\.)?(\w+)$/.exec(member)?.[1];
  if (matcher === "toPass") return [args[0], { ...expect.toPass, ...args[1] as Options }];
  if (!matcher || !/(Screen|Snap)shot$/.test(matcher)) return args;
  if (ignoreSnapshots) return undefined;
  const pathOf = (kind: SnapshotKind, name: Options["name"], ending: string) =>
    relative(process.cwd(), snapshots.pathOf(kind, name || { ending }, true));

  if (matcher === "toMatchSnapshot") {
    const { name, ...options } = partName(args.slice(1));
    return [args[0], pathOf("snapshot", name, endingFor(args[0])), { ...expect.toMatchSnapshot, ...options }];
  }
  if (matcher === "toMatchAriaSnapshot" && typeof args[0] === "string") return args;
  const { name, ...options } = partName(args);
  if (matcher === "toMatchAriaSnapshot") return [{ ...options, name: pathOf("aria", name, ".aria.yml") }];
  const { pathTemplate: _, type: __, stylePath = [], ...defaults } = expect.toHaveScreenshot ?? {};
  const styles = [stylePath].flat().map((path) => resolve(configDir, path));
  return [pathOf("screenshot", name, ".png"), { ...defaults, ...styles.length && { stylePath: styles }, ...options }];
}
