// Python, away from the page's own thread, so that it can be ended at any moment.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { readJson, serve } from "../common/serve.js";

serve(async (files) => {
  // Pyodide fetches its own files, which we have already. Nothing else is fetched after.
  globalThis.fetch = async (url) =>
    new Response(files[`${url}`.split("/").pop()], { headers: { "Content-Type": "application/wasm" } });
  const pyodide = await loadPyodide({
    createPyodideModule,
    indexURL: new URL(".", location.href).href,
    lockFileContents: readJson(files["pyodide-lock.json"]),
  });
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(files["packages.zip"], "zip", { extractDir });
  const answer = pyodide.runPython(`
from in_page.surroundings import furnish
furnish()
from in_page.answers import answer
answer`);
  return (request) => JSON.parse(answer(JSON.stringify(request), (step) => postMessage({ step })));
});
