// Runs the engine in Pyodide, off the page's thread, and answers requests in order.

import { loadPyodide } from "pyodide";
import { address, consume, DownloadError, download, downloadBlocking, open } from "./downloads.js";

/** @import {Manifest} from "./config.js" */

/** @type {Manifest} */
let manifest;
/** @type {Awaited<ReturnType<typeof boot>>} */
let python;
/** @type {Promise<unknown>} */
let queue;
/** @type {Map<string, Promise<ArrayBuffer>>} */
const archives = new Map();
const installed = new Set();

/** @param {unknown} error */
function fail(error) {
  const problem = error instanceof DownloadError ? error.message : "Python could not start.";
  postMessage({ type: "failed", problem });
}

/** Fetch the wasm file, and compile it as it arrives. */
async function compileWasm() {
  const response = await open(manifest.wasm);
  const type = response.headers.get("Content-Type");
  if (type !== "application/wasm") {
    throw new DownloadError(`The server sends Python as ${type}, not as application/wasm.`);
  }
  // Only a copy is counted, because the browser compiles its own response faster than a relayed one.
  const whole = consume(manifest.wasm, response.clone(), (bytes) =>
    bytes.pipeTo(new WritableStream()),
  );
  const module = WebAssembly.compileStreaming(response);
  module.catch(() => {}); // If the file was cut short, that is the better explanation.
  await whole;
  return module;
}

/** @param {string} part */
function fetchPart(part) {
  const archive = archives.get(part) ?? download(manifest.parts[part]);
  archives.set(part, archive);
  return archive;
}

/** @param {string} firstPart */
async function boot(firstPart) {
  const wasm = compileWasm();
  const glue = import(address(manifest.glue));
  const core = download(manifest.core);
  const data = download(manifest.data);
  for (const file of [wasm, glue, core, data, fetchPart(firstPart)]) file.catch(fail);

  // Pyodide's loader would fetch its files late and by fixed names, and waits for ever if the wasm
  // file fails. It is handed the ones above instead. From here on, `fetch` reaches no network.
  globalThis.fetch = async () => new Response(await core);
  WebAssembly.instantiateStreaming = async (_, imports) => {
    const instance = WebAssembly.instantiate(await wasm, imports);
    instance.catch(fail);
    return { module: await wasm, instance: await instance };
  };
  const pyodide = await loadPyodide({
    indexURL: new URL(".", location.href).href,
    createPyodideModule: (await glue).default,
    lockFileContents: manifest.lock,
  });

  let library = "";
  const late = pyodide.pyimport("boot").LateArchives(() => {
    if (!library) pyodide.FS.writeFile("/library.zip", downloadBlocking(manifest.library));
    library = "/library.zip";
    return library;
  });
  const bridge = pyodide
    .pyimport("cutline.bridge")
    .Bridge.from_json(new TextDecoder().decode(await data));
  return { pyodide, late, bridge };
}

/** @param {string} part */
async function install(part) {
  if (installed.has(part)) return;
  python.pyodide.FS.writeFile(`/${part}.zip`, new Uint8Array(await fetchPart(part)));
  python.late.add(`/${part}.zip`);
  installed.add(part);
}

/**
 * Let Python read a file a piece at a time, so that a large one is never in memory whole.
 * @param {Blob} blob
 */
function readable(blob) {
  // @ts-expect-error: this exists only in workers, whose types cannot be loaded beside the DOM's.
  const reader = new FileReaderSync();
  return {
    name: blob instanceof File ? blob.name : "pasted text",
    size: blob.size,
    /**
     * @param {import("pyodide/ffi").PyBuffer} target
     * @param {number} offset
     */
    fill(target, offset) {
      const view = target.getBuffer("u8");
      const piece = reader.readAsArrayBuffer(blob.slice(offset, offset + view.nbytes));
      view.data.set(new Uint8Array(piece));
      view.release();
      return piece.byteLength;
    },
  };
}

/** @param {{id: number, request: {part: string, figure?: string}, files: Blob[]}} message */
async function answer({ id, request, files }) {
  await install(request.part);
  if (request.figure) await install(request.figure);
  /** @param {number} fraction */
  const progress = (fraction) => postMessage({ type: "progress", id, fraction });
  try {
    const answer = python.bridge.answer(JSON.stringify(request), files.map(readable), progress);
    postMessage({ type: "answer", id, part: request.part, answer });
  } catch (error) {
    // Only the exception's type: its text could quote a reader's prompt.
    const kind = Reflect.get(Object(error), "type") ?? "error";
    postMessage({ type: "threw", problem: `Python could not work that out (${kind}).` });
  }
}

addEventListener("message", ({ data }) => {
  if (!data.manifest) {
    fetchPart(data.request.part).catch(fail);
    queue = queue.then(() => answer(data));
  } else {
    manifest = data.manifest;
    queue = boot(data.part).then(async (started) => {
      python = started;
      await install(data.part);
      // A figure has its recordings until it is imported. The diagnosis has nothing until then.
      const isFigure = data.part !== "diagnose";
      if (isFigure) postMessage({ type: "ready" });
      python.bridge.prepare(data.part);
      postMessage({ type: isFigure ? "prepared" : "ready", part: data.part });
      python.pyodide.pyimport("boot").finish();
    });
  }
  queue.catch(fail);
});
