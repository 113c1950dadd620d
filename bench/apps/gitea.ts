/** Gitea from conda-forge: pages rendered by a server, with sign-in. Each start begins from the same data. */
import { writeFiles } from "../project.ts";
import { type App, freePort, PLAYWRIGHT, run, serve } from "./app.ts";

const VERSION = "1.25.5";
const USER = { name: "tester", password: "bench-password-1" };
const REPOSITORIES = ["alpha", "beta", "gamma", "delta"];

/** Gitea will not run as root. */
const GITEA = `#!/bin/sh
export PATH="$PWD/program/bin:$PATH" HOME="$PWD/data"
[ "$(id -u)" = 0 ] && chown -R nobody data && as_user="setpriv --reuid=nobody --regid=nogroup --clear-groups env USER=nobody"
exec $as_user gitea --work-path "$PWD/data" --config "$PWD/data/app.ini" "$@"
`;

function settings(port: number): string {
  return `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;
}

async function seed(folder: string): Promise<void> {
  const port = freePort();
  const baseUrl = `http://127.0.0.1:${port}`;
  writeFiles(folder, { "gitea.sh": GITEA, "data/app.ini": settings(port) });
  await run(folder, "sh", "gitea.sh", "migrate");
  const account = [`--username=${USER.name}`, `--password=${USER.password}`, "--email=tester@example.com"];
  await run(folder, "sh", "gitea.sh", "admin", "user", "create", ...account, "--must-change-password=false");
  await using _server = await serve({ folder, baseUrl, command: "exec sh gitea.sh web" });
  const post = async (path: string, json: object) => {
    const headers = {
      authorization: `Basic ${btoa(`${USER.name}:${USER.password}`)}`,
      "content-type": "application/json",
    };
    const response = await fetch(`${baseUrl}/api/v1/${path}`, { method: "POST", headers, body: JSON.stringify(json) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea refused ${path}: ${text}`);
  };
  for (const name of REPOSITORIES) {
    const repository = `repos/${USER.name}/${name}`;
    await post("user/repos", {
      name,
      description: `All about ${name}`,
      auto_init: true,
      readme: "Default",
      license: "MIT",
    });
    await post(`${repository}/contents/notes.txt`, { content: btoa(`Notes on ${name}\n`), message: "Add notes" });
    await post(`${repository}/labels`, { name: "bug", color: "#ee0701" });
    await post(`${repository}/milestones`, { title: "First" });
    await post(`${repository}/releases`, { tag_name: "v1", name: `${name} one` });
    for (const title of ["It is slow", "It is loud"]) {
      await post(`${repository}/issues`, { title, body: `In **${name}**` });
    }
  }
}

export const gitea: App = {
  async install(folder) {
    await run(
      folder,
      "micromamba",
      "create",
      "-qy",
      "-p",
      "./program",
      "--override-channels",
      "-c",
      "conda-forge",
      `gitea=${VERSION}`,
    );
    writeFiles(folder, { "package.json": JSON.stringify({ type: "module" }) });
    await run(folder, "npm", "install", "--no-audit", "--no-fund", PLAYWRIGHT);
    await seed(folder);
    await Deno.rename(`${folder}/data`, `${folder}/seed`);
  },
  files: (port) => ({
    "gitea.sh": GITEA,
    "app.ini": settings(port),
    ...Object.fromEntries(
      ["browse", "signed_in"].map((
        name,
      ) => [`specs/${name}.spec.js`, Deno.readTextFileSync(new URL(`gitea/${name}.spec.js`, import.meta.url))]),
    ),
  }),
  command: "rm -rf data && cp -a seed data && cp app.ini data && exec sh gitea.sh web",
  specs: "specs",
};
