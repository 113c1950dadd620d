import { lstat } from "node:fs/promises";
import { type Content, identify } from "../../base/digest.ts";
import { messageOf } from "../../base/errors.ts";
import { describeBytes } from "../../base/limits.ts";
import { isInside, Workspace } from "../../base/workspace.ts";
import { currentDigest } from "../file_evidence.ts";
import { type GatedCall, Gates, type Policy, policyFor } from "../gates.ts";
import { kindByContent, kindByName } from "./file_kinds.ts";

const READ_CALLS: readonly string[] = ["read", "read.json", "read.bytes"];
const MAX_BYTES = 4 * 1024 * 1024;
const DEFAULT_MAX_IN_FLIGHT = 2;

/** What a piece of early work would do. Only a `read` of one absolute path can be allowed. */
export interface Effect {
  kind: "read" | "write" | "navigate" | "fetch";
  resources: string[];
}

/** A call that a script is expected to make. */
export interface Candidate {
  id: string;
  call: GatedCall;
  effect: Effect;
}

export type Refusal = { ok: false; reason: string };

/** What a call really used, or is about to. */
export interface Consumed {
  /** The real path. */
  path: string;
  digest: string;
}

export interface Evidence extends Consumed, Content {
  bytes: Uint8Array<ArrayBuffer>;
}

/** Read at every use, so that a change takes effect at once. */
export interface SpeculationSettings {
  enabled?: boolean;
  maxInFlight?: number;
  approvals?: Readonly<Record<string, Policy>>;
}

export interface SpeculationHostOptions {
  workspace: string | Workspace;
  settings?: SpeculationSettings;
  gates?: Gates;
}

const refuse = (reason: string): Refusal => ({ ok: false, reason });

/** Too coarse to show every edit, since Deno gives the last change in whole seconds. The digest decides at commit. */
async function stateOf(path: string): Promise<{ state: string; isFile: boolean; size: number }> {
  const info = await lstat(path, { bigint: true });
  return {
    state: [info.dev, info.ino, info.mtimeNs, info.ctimeNs, info.size].join(),
    isFile: info.isFile(),
    size: Number(info.size),
  };
}

/**
 * Decides which work may be done before a script asks for it, and whether its result may then be used.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const workspace = Deno.realPathSync(Deno.makeTempDirSync());
 * Deno.writeTextFileSync(`${workspace}/a.txt`, "early");
 * const host = new SpeculationHost({ workspace });
 * const candidate = host.candidateFor({ name: "read", args: ["a.txt"] });
 * const captured = await host.captureEvidence(candidate);
 * assert(captured.ok);
 *
 * Deno.writeTextFileSync(`${workspace}/a.txt`, "later");
 * assert.deepEqual(await host.commit(candidate, captured.evidence), { ok: false, reason: "the file has changed" });
 * Deno.removeSync(workspace, { recursive: true });
 * ```
 */
export class SpeculationHost implements Disposable {
  readonly settings: SpeculationSettings;
  readonly gates: Gates;
  readonly #workspace: Workspace;
  readonly #captures = new Map<string, Promise<{ ok: true; evidence: Evidence } | Refusal>>();
  /** Candidates that have had their one use. */
  readonly #spent = new Set<string>();
  readonly #admitted = new Set<string>();
  #inFlight = 0;
  #nextId = 0;
  #isClosed = false;

  constructor({ workspace, settings = {}, gates = new Gates() }: SpeculationHostOptions) {
    this.#workspace = typeof workspace === "string" ? new Workspace(workspace) : workspace;
    this.settings = settings;
    this.gates = gates;
  }

  /** Whether another capture may start now. */
  get hasRoom(): boolean {
    return this.#inFlight < (this.settings.maxInFlight ?? DEFAULT_MAX_IN_FLIGHT);
  }

  /** The candidate for a call of `read`. */
  candidateFor(call: GatedCall): Candidate {
    return {
      id: `read ${this.#nextId++}`,
      call,
      effect: { kind: "read", resources: [this.#workspace.absolute(String(call.args[0]))] },
    };
  }

  /** The gates that all early work must pass. They do not touch the disk. */
  #passGates(...names: string[]): Refusal | undefined {
    if (this.#isClosed) return refuse("the speculation host is closed");
    if (this.settings.enabled === false) return refuse("speculation is switched off");
    if (this.gates.registered) {
      return refuse(`a lifecycle handler for ${this.gates.registered}s could block or change the call`);
    }
    const policy = policyFor(this.settings.approvals ?? {}, ...names);
    if (policy !== "allow") return refuse(`the approval policy is ${policy}`);
  }

  /** For early work other than a read, such as opening the tab. @param path The file that it is for, if any. */
  authorizeLaunch({ path }: { path?: string } = {}): { ok: true } | Refusal {
    return this.#passGates(...path === undefined ? [] : [this.#workspace.nameOf(this.#workspace.absolute(path))]) ??
      { ok: true };
  }

  /** Looks at names and metadata only. While `deferred`, the content must wait for {@link admit}. */
  async authorize({ id, call, effect }: Candidate): Promise<{ ok: true; target: string; deferred: boolean } | Refusal> {
    const workspace = this.#workspace;
    const [path] = call.args;
    if (effect.kind !== "read") return refuse(`only a local read may be done early, and this is a ${effect.kind}`);
    if (effect.resources.length !== 1) return refuse("it does not read exactly one resource");
    if (!READ_CALLS.includes(call.name) || call.args.length !== 1 || typeof path !== "string") {
      return refuse("the call is not a read of a path");
    }
    const asked = workspace.absolute(path);
    if (asked !== effect.resources[0]) return refuse("the resource is not what the call's argument resolves to");
    const closedGate = this.#passGates(workspace.nameOf(asked));
    if (closedGate) return closedGate;

    try {
      const target = workspace.resolve(path, "read");
      if (!isInside(workspace.root, target)) return refuse("it is outside the workspace");
      const kind = kindByName(asked) ?? kindByName(target);
      const refusal = this.#passGates(workspace.nameOf(target)) ?? (kind ? refuse(`it is ${kind}`) : undefined);
      if (refusal) return refusal;
      const { isFile, size } = await stateOf(target);
      if (!isFile) return refuse("it is not a regular file");
      if (size > MAX_BYTES) return refuse(`it is over ${describeBytes(MAX_BYTES)}`);
      return { ok: true, target, deferred: !!this.gates.beforeCall && !this.#admitted.has(id) };
    } catch (error) {
      const isMissing = (error as { code?: string }).code === "ENOENT";
      return refuse(isMissing ? "there is no such file" : messageOf(error).replace(/^Cannot read ".*?": /, ""));
    }
  }

  /** Says that `beforeCall` has let the final call through. */
  admit({ id }: Candidate): void {
    this.#admitted.add(id);
  }

  /** Reads the file, once. Asked again, it gives the first evidence. */
  captureEvidence(candidate: Candidate): Promise<{ ok: true; evidence: Evidence } | Refusal> {
    const { id } = candidate;
    const earlier = this.#captures.get(id);
    if (earlier) return earlier;
    if (this.#spent.has(id)) return Promise.resolve(refuse("its evidence has been used"));
    if (!this.hasRoom) return Promise.resolve(refuse("too many reads are in flight"));
    this.#inFlight++;
    const capture = this.#capture(candidate).catch((error) => refuse(messageOf(error))).then((outcome) => {
      this.#inFlight--;
      if (!outcome.ok) this.#captures.delete(id);
      return outcome;
    });
    this.#captures.set(id, capture);
    return capture;
  }

  async #capture(candidate: Candidate): Promise<{ ok: true; evidence: Evidence } | Refusal> {
    const authorization = await this.authorize(candidate);
    if (!authorization.ok) return authorization;
    if (authorization.deferred) return refuse("the beforeCall gate has not let the call through yet");
    const { target } = authorization;
    const before = await stateOf(target);
    if (!before.isFile || before.size > MAX_BYTES) return refuse("the file changed while it was read");
    const bytes = await Deno.readFile(target);
    if ((await stateOf(target)).state !== before.state) return refuse("the file changed while it was read");
    const kind = kindByContent(bytes);
    return kind ? refuse(`it is ${kind}`) : { ok: true, evidence: { path: target, ...identify(bytes), bytes } };
  }

  /** Whether the evidence is what was consumed, and still what the call would get. */
  async validate(candidate: Candidate, consumed: Consumed): Promise<{ ok: true; evidence: Evidence } | Refusal> {
    return await this.#check(candidate, consumed, this.#captures.get(candidate.id));
  }

  async #check(
    candidate: Candidate,
    consumed: Consumed,
    capture: ReturnType<SpeculationHost["captureEvidence"]> | undefined,
  ) {
    const stored = await capture;
    if (!stored?.ok) return refuse("there is no evidence");
    const { path, digest, bytes } = stored.evidence;
    if (consumed.path !== path || consumed.digest !== digest || identify(bytes).digest !== digest) {
      return refuse("what was consumed is not what was captured");
    }
    const fresh = await this.authorize(candidate);
    if (!fresh.ok) return fresh;
    if (fresh.deferred) return refuse("the beforeCall gate has not let the call through yet");
    if (fresh.target !== path) return refuse("the path leads to another file now");
    return await currentDigest(this.#workspace, path) === digest ? stored : refuse("the file has changed");
  }

  /** Validates, and gives the evidence for use. Whatever the answer, it is gone afterwards. */
  commit(candidate: Candidate, consumed: Consumed): Promise<{ ok: true; evidence: Evidence } | Refusal> {
    const capture = this.#captures.get(candidate.id);
    this.discard(candidate);
    return this.#check(candidate, consumed, capture);
  }

  discard({ id }: Candidate): void {
    this.#captures.delete(id);
    this.#spent.add(id);
  }

  close(): void {
    this.#isClosed = true;
    this.#captures.clear();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
