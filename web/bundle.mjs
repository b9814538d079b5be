// Bundles the scripts and styles into the named folder, and prints the packages used.
import { readFile } from "node:fs/promises";
import { build } from "esbuild";

// The notebooks' widgets are plain scripts. Here, each of their top names is an export.
const widgets = {
  name: "widgets",
  setup: (bundler) =>
    bundler.onLoad({ filter: /display.static.\w+\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/^const /gm, "export const "),
    })),
};
const shared = { outdir: process.argv[2], bundle: true, minify: true, metafile: true, plugins: [widgets] };
const pages = ["search", "exercises", "progress", "pipeline", "attention", "senses", "ask"];

const results = await Promise.all([
  // Not modules, so that a page opened from disk can at least say what it needs.
  build({ ...shared, entryPoints: Object.fromEntries(pages.map((name) => [name, `entries/${name}.js`])) }),
  build({
    ...shared,
    format: "esm",
    entryPoints: { "python-worker": "exercises/worker.js", "model-worker": "model/worker.js" },
    external: ["node:*", "ws"], // what Pyodide imports only outside a browser
  }),
]);
const used = results.flatMap(({ metafile }) => Object.values(metafile.outputs)).flatMap(({ inputs }) => Object.keys(inputs));
const packages = used.map((path) => path.match(/node_modules\/((@[^/]+\/)?[^/]+)/)?.[1]).filter(Boolean);
console.log(JSON.stringify([...new Set(packages)].sort()));
