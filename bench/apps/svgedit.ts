/** SVG-Edit from npm: a single-page application whose package has its source and its own Playwright tests. */
import { type App, PLAYWRIGHT, run } from "./app.ts";

const VERSION = "7.4.2";
/** The application's source, from the project's folder. */
export const SOURCE_FOLDERS = ["src/editor", "packages/svgcanvas"];

/** Six of its 38 tests, each from another file. With all of them, 200 edits would take hours. */
export const SOME_TESTS = "seAlert|issue 359|Layers panel|Main menu|draws basic|Zoom tool";

/** Its own config builds a library. This one builds the page, minified and with hashed names, as most applications do. */
function viteConfig(port: number): string {
  return `import { cpSync, readdirSync } from "node:fs";
import { resolve } from "node:path";

// The editor loads these by name.
const extensions = Object.fromEntries(
  readdirSync("src/editor/extensions").map((name) => [\`extensions/\${name}/\${name}\`, resolve(\`src/editor/extensions/\${name}/\${name}.js\`)]),
);
const server = { host: "127.0.0.1", port: ${port}, strictPort: true };

export default {
  root: "src/editor",
  appType: "mpa",
  cacheDir: resolve("node_modules/.vite"),
  server,
  preview: server,
  resolve: {
    alias: [
      { find: /^@svgedit\\/svgcanvas$/, replacement: resolve("packages/svgcanvas/svgcanvas.js") },
      { find: /^@svgedit\\/svgcanvas\\//, replacement: resolve("packages/svgcanvas") + "/" },
    ],
  },
  optimizeDeps: { entries: ["Editor.js", "extensions/*/*.js"] },
  plugins: [{
    name: "templates",
    enforce: "pre",
    resolveId: (id, from) => id.endsWith(".html") && from?.endsWith(".js") ? \`\${resolve(from, "..", id)}?raw\` : null,
    closeBundle() {
      for (const folder of ["images", "extensions/ext-shapes/shapelib", "components/jgraduate/images"]) {
        cpSync(\`src/editor/\${folder}\`, \`build/\${folder}\`, { recursive: true });
      }
    },
  }],
  build: {
    outDir: resolve("build"),
    emptyOutDir: true,
    rollupOptions: {
      input: { index: resolve("src/editor/index.html"), ...extensions },
      preserveEntrySignatures: "exports-only",
      output: { entryFileNames: ({ name }) => name in extensions ? "[name].js" : "assets/[name]-[hash].js" },
    },
  },
};
`;
}

async function install(folder: string): Promise<void> {
  const tarball = (await run(folder, "npm", "pack", "--silent", `svgedit@${VERSION}`)).split("\n").at(-1)!;
  const wanted = [...SOURCE_FOLDERS, "tests/e2e", "package.json"].map((path) => `package/${path}`);
  await run(folder, "tar", "xzf", tarball, "--strip-components=1", "--exclude=dist", "--exclude=unit", ...wanted);
  const { "@svgedit/svgcanvas": _, ...dependencies } =
    JSON.parse(await Deno.readTextFile(`${folder}/package.json`)).dependencies;
  await Deno.writeTextFile(`${folder}/package.json`, JSON.stringify({ type: "module", dependencies }));
  await run(folder, "npm", "install", "--no-audit", "--no-fund", "vite@8", PLAYWRIGHT);
}

const common = { install, files: (port: number) => ({ "vite.config.mjs": viteConfig(port) }), specs: "tests/e2e" };

export const svgeditBundled: App = {
  ...common,
  command: "node_modules/.bin/vite build && exec node_modules/.bin/vite preview",
};
export const svgeditDev: App = { ...common, command: "exec node_modules/.bin/vite" };
