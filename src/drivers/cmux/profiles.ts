/**
 * Throw-away profiles. Creating, using or deleting one changes the profile that the user's next tab gets, and only
 * opening a surface in theirs changes it back.
 */
import * as z from "zod";
import { attemptWithin, Progress } from "../../base/progress.ts";
import { type Ledger, THROWAWAY_NAME } from "./ledger.ts";
import type { Panes } from "./panes.ts";
import { type CmuxClient, CmuxError, LostReplyError } from "./socket/mod.ts";
import { anyResult, type Surface } from "./surface.ts";
import { Turns } from "./turns.ts";

const PATIENCE_MS = 10_000;
const DELETE_PATIENCE_MS = 3000;
/** Restoring takes a surface, so it is not done between specs that follow each other closely. */
const RESTORE_AFTER_MS = 1500;

const profileList = z.object({
  current_profile_id: z.string(),
  profiles: z.array(z.object({ id: z.string(), name: z.string(), built_in_default: z.boolean().optional() })),
});

export class Profiles {
  readonly #turns = new Turns();
  #restoring: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly client: CmuxClient, readonly panes: Panes, readonly ledger: Ledger) {}

  async #call<T>(method: string, params: Record<string, unknown>, result: z.ZodType<T>): Promise<T> {
    using patience = new Progress(undefined, PATIENCE_MS);
    return await this.client.request(patience, `browser.profiles.${method}`, params, result, {
      repeatable: method === "list",
    });
  }

  async #survey(): Promise<{ usersDefault: string; isCurrent: boolean; names: string[] }> {
    // Another run may restore it and forget it while cmux answers, or only then begin.
    const earlier = this.ledger.findUsersDefault();
    const { current_profile_id: currentId, profiles } = await this.#call("list", {}, profileList);
    const current = profiles.find(({ id }) => id === currentId);
    const named = THROWAWAY_NAME.exec(current?.name ?? "")?.[1];
    // Deleting one of ours leaves the built-in profile. Any other is the user's own choice.
    const candidates = named || current?.built_in_default
      ? [earlier ?? this.ledger.findUsersDefault(), named, profiles.find((each) => each.built_in_default)?.id]
      : [];
    const usersDefault = candidates.find((id) => profiles.some((each) => each.id === id)) ?? currentId;
    return { usersDefault, isCurrent: usersDefault === currentId, names: profiles.map(({ name }) => name) };
  }

  /** Does `work`, which displaces the user's default profile, and sees to it that this is undone. */
  #displacing<T>(work: (survey: { usersDefault: string; names: string[] }) => Promise<T>): Promise<T> {
    return this.#turns.take(async () => {
      const survey = await this.#survey();
      this.ledger.setUsersDefault(survey.usersDefault);
      try {
        return await work(survey);
      } finally {
        clearTimeout(this.#restoring);
        Deno.unrefTimer(this.#restoring = setTimeout(() => this.restoreDefault(), RESTORE_AFTER_MS));
      }
    });
  }

  /** @returns Its name, which tells a run that cannot read our ledger whose place it has taken. */
  async create(): Promise<string> {
    let name: string | undefined;
    try {
      return await this.#displacing(async ({ usersDefault }) => {
        this.ledger.add("profiles", name = `tabspec-${crypto.randomUUID().slice(0, 8)}-for-${usersDefault}`);
        await this.#call("create", { name }, anyResult);
        return name;
      });
    } catch (error) {
      // It may be there all the same.
      if (name) await this.delete(name);
      throw error;
    }
  }

  openIn(profile: string, url?: string): Promise<Surface> {
    return this.#displacing(() => this.panes.open({ url, profile }));
  }

  openInDefault(): Promise<Surface> {
    return this.#turns.take(async () => this.panes.open({ profile: (await this.#survey()).usersDefault }));
  }

  /** One that cannot be deleted, such as one with a tab of the user's, stays in the ledger for a later run. */
  async delete(name: string, { isPatient = true } = {}): Promise<void> {
    const attempt = () =>
      this.#displacing(async ({ names }) => {
        if (names.includes(name)) await this.#call("delete", { profile: name }, anyResult);
        this.ledger.remove("profiles", name);
        return true;
      }).catch((error) => {
        // cmux refuses for as long as it thinks that a surface uses the profile. A lost reply may have been a refusal.
        const mayPass = error instanceof CmuxError || error instanceof LostReplyError;
        return isPatient && mayPass ? undefined : false;
      });
    // The first waits for its turn, however long that takes.
    if (await attempt() === undefined) {
      await attemptWithin(DELETE_PATIENCE_MS, (patience) => patience.poll(attempt, 100));
    }
  }

  /** If it fails, the ledger keeps the debt. */
  restoreDefault(): Promise<void> {
    return this.#turns.take(async () => {
      clearTimeout(this.#restoring);
      if (!this.ledger.debts.usersDefault) return;
      const { usersDefault, isCurrent } = await this.#survey();
      // While a profile of ours exists, our workspace may still prefer it.
      if (!isCurrent || this.ledger.debts.profiles.length) {
        await (await this.panes.open({ profile: usersDefault }))[Symbol.asyncDispose]();
      }
      this.ledger.setUsersDefault(undefined);
    }).catch(() => {});
  }
}
