import type { App, Methods, Result } from "../app.ts";
import type { Params } from "../params.ts";
import type { NamedProfile } from "../profiles.ts";
import { RpcError } from "../rpc_error.ts";

/** cmux runs these methods through the wrapper of its VM calls, which gives every failure this code. */
const CODE = "vm_error";

function fail(message: string): never {
  throw new RpcError(CODE, message);
}

function describe({ profiles }: App, profile: NamedProfile): Result {
  const { id, name, slug } = profile;
  return { id, name, slug, built_in_default: profile === profiles.builtIn, current: profile === profiles.lastUsed };
}

function named({ profiles }: App, params: Params): NamedProfile {
  return profiles.find(params.string("profile", "id", "name") ?? fail("Missing browser profile"), CODE);
}

function refuseIfUsed({ name, users }: NamedProfile): void {
  if (users) fail(`Cannot delete cmux browser profile '${name}' while ${users} browser panel(s) are using it`);
}

async function clear(profile: NamedProfile): Promise<void> {
  if (!profile.users) return profile.discard();
  // Of a store in use, an engine lets us remove only the cookies.
  const store = await profile.store();
  await Promise.all((await store.cookies()).map((cookie) => store.deleteCookie(cookie)));
}

export const PROFILE_METHODS: Methods = {
  "browser.profiles.list": (app) => ({
    current_profile_id: app.profiles.lastUsed.id,
    profiles: [...app.profiles.all].map((profile) => describe(app, profile)),
  }),

  "browser.profiles.create"(app, params) {
    const profile = app.profiles.create(params.string("name") ?? fail("Missing browser profile name"));
    return { created: true, profile: describe(app, profile) };
  },

  "browser.profiles.rename"(app, params) {
    const profile = named(app, params);
    const name = params.string("new_name", "to") ?? fail("Missing browser profile name");
    if (profile === app.profiles.builtIn) fail(`Failed to rename cmux browser profile to '${name}'`);
    const oldName = profile.name;
    profile.name = name;
    return { renamed: true, old_name: oldName, profile: describe(app, profile) };
  },

  async "browser.profiles.clear"(app, params) {
    const targets = params.boolean("all", "all_profiles") ? [...app.profiles.all] : [named(app, params)];
    if (!params.boolean("force")) targets.forEach(refuseIfUsed);
    await Promise.all(targets.map(clear));
    return { cleared: true, count: targets.length, profiles: targets.map((profile) => describe(app, profile)) };
  },

  async "browser.profiles.delete"(app, params) {
    const profile = named(app, params);
    if (profile === app.profiles.builtIn) fail("The default browser profile cannot be deleted");
    refuseIfUsed(profile);
    await app.profiles.delete(profile);
    return { deleted: true, profile: describe(app, profile) };
  },
};
