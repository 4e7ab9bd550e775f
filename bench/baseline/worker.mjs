// @ts-expect-error: the benchmark copies Pyodide in beside this file.
import { loadPyodide } from "./pyodide.mjs";

await loadPyodide();
postMessage("ready");
