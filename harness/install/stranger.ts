import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { root as CHECKOUT } from "../../scripts/child.js";

const HANG_MS = 600_000;

async function outcome(child) {
  const { code, stdout, stderr } = await child.output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code, stdout: out, stderr: err, output: out + err };
}

/** A shell in `cwd` that knows nothing of the checkout, though `npm test` has put its node_modules on our PATH. */
export function shellIn(cwd, { env = {}, prefix = [] } = {}) {
  const inherited = Object.entries(Deno.env.toObject())
    .filter(([name]) =>
      !/^(npm_(package|lifecycle|config_local_prefix)|INIT_CWD$|GIT_(DIR|INDEX|WORK)|CMUX_)/.test(name)
    );
  const PATH = Deno.env.get("PATH").split(":").filter((folder) => !folder.includes("node_modules")).join(":");
  const start = (...argv) => {
    const [command, ...args] = [...prefix, ...argv];
    return new Deno.Command(command, {
      args,
      cwd,
      clearEnv: true,
      env: { ...Object.fromEntries(inherited), PATH, npm_config_update_notifier: "false", ...env },
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
      signal: AbortSignal.timeout(HANG_MS),
    }).spawn();
  };
  const run = (...argv) => outcome(start(...argv));
  const must = async (...argv) => {
    const result = await run(...argv);
    assert(result.code === 0, `${argv.join(" ")} exited with ${result.code}:\n${result.output}`);
    return result;
  };
  return { start, run, must };
}

/** A shell with a home of its own, for a user who is not root and who owns `home`. */
export async function unprivilegedShellIn(cwd, home) {
  // The browser that we were given may lie in the real home.
  const env = { HOME: home, TMPDIR: home, XDG_CACHE_HOME: join(home, ".cache"), DENO_DIR: join(home, ".deno") };
  // `npm test` exports where the real home's npm settings and cache are.
  Object.assign(env, { npm_config_cache: join(home, ".npm"), npm_config_userconfig: join(home, ".npmrc") });
  if (Deno.uid() !== 0) {
    const { stdout } = await shellIn(cwd).must(join(CHECKOUT, "dist/tabspec.js"), "install");
    return shellIn(cwd, { env: { ...env, TABSPEC_BROWSER: stdout.trim() } });
  }
  const group = (await shellIn(cwd).must("id", "-g", "nobody")).stdout.trim();
  await shellIn(cwd).must("chown", "-R", `nobody:${group}`, home);
  return shellIn(cwd, { env, prefix: ["setpriv", "--reuid=nobody", `--regid=${group}`, "--clear-groups"] });
}

/** Makes `folder` a repository of what a commit of the checkout would hold now, and gives the commit. */
export async function commitCheckout(folder) {
  const { stdout } = await shellIn(CHECKOUT).must(
    "git",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  );
  const isThere = (name) => name && existsSync(join(CHECKOUT, name));
  for (const name of stdout.split("\0").filter(isThere)) cpSync(join(CHECKOUT, name), join(folder, name));
  const git = (...args) =>
    shellIn(folder).must(
      "git",
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@localhost",
      "-c",
      "commit.gpgSign=false",
      ...args,
    );
  await git("init", "-q");
  await git("add", "-A");
  await git("commit", "-q", "-m", "The checkout");
  return (await git("rev-parse", "HEAD")).stdout.trim();
}
