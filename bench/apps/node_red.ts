/** Node-RED from npm: a single-page editor with sign-in, whose palette has no roles. Each start has no flows. */
import { writeFiles } from "../project.ts";
import { type App, run } from "./app.ts";

const VERSION = "4.1.18";

function settings(port: number): string {
  return `const admin = { username: "tester", permissions: "*" };
module.exports = {
  uiHost: "127.0.0.1",
  uiPort: ${port},
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { palette: { allowInstall: false } },
  editorTheme: { tours: false },
  credentialSecret: false,
  adminAuth: {
    type: "credentials",
    users: async (name) => name === admin.username ? admin : null,
    authenticate: async (name, password) => name === admin.username && password === "bench-password-1" ? admin : null,
  },
};`;
}

export const nodeRed: App = {
  async install(folder) {
    writeFiles(folder, { "package.json": "{}" });
    await run(folder, "npm", "install", "--no-audit", "--no-fund", `node-red@${VERSION}`);
  },
  files: (port) => ({ "settings.js": settings(port) }),
  command: "rm -rf data && exec node_modules/.bin/node-red --userDir data --settings ./settings.js",
  specs: "specs",
};
