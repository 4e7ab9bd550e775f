// Starts Pyodide under Node for the build. Usage: node survey.js PYODIDE_FOLDER [--compile]
// The working folder holds engine.zip and plan.json, and receives parts.json and bytecode.zip.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, compile] = process.argv.slice(2);
/** @type {typeof import("pyodide")} */
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`).href);

// A fixed seed makes the bytecode reproducible; column numbers would only make it larger.
const pyodide = await loadPyodide({
  env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1", PYTHONPATH: "/engine.zip" },
  fsInit: async (files) => files.writeFile("/engine.zip", readFileSync("engine.zip")),
});
const python = pyodide.pyimport("survey");

const parts = python.survey(readFileSync("plan.json", "utf8"));
writeFileSync("parts.json", parts);
if (compile) {
  const names = JSON.stringify(Object.values(JSON.parse(parts)).flat());
  for (const source of ["/lib/python314.zip", "/engine.zip"]) {
    python.compile_archive(source, "/bytecode.zip", names);
  }
  writeFileSync("bytecode.zip", pyodide.FS.readFile("/bytecode.zip"));
}
