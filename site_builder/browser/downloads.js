// Fetches the runtime's files inside the worker, counting bytes and naming what went wrong.

/** @import {Asset} from "./config.js" */

const plainFetch = fetch.bind(globalThis);
let expected = 0;
let received = 0;
let told = 0;

/** A failure whose message is written for the reader. */
export class DownloadError extends Error {}

/** @param {Asset} asset */
export const address = (asset) => new URL(asset.name, location.href).href;

/** @param {Asset} asset */
export async function open(asset) {
  expected += asset.size;
  const response = await plainFetch(address(asset)).catch(() => {
    throw new DownloadError("Python could not be downloaded. Check your connection.");
  });
  if (!response.ok) {
    throw new DownloadError(
      `Part of Python is missing from the server (${response.status}). If the site has just been updated, reload.`,
    );
  }
  return response;
}

/**
 * Pass a response's bytes on, reporting progress, and check that all of them came.
 * @param {Asset} asset
 * @param {Response} response
 * @returns {ReadableStream<Uint8Array<ArrayBuffer>>}
 */
export function counted(asset, response) {
  const reader = /** @type {ReadableStream} */ (response.body).getReader();
  let size = 0;
  return new ReadableStream({
    async pull(stream) {
      const { value } = await reader.read().catch(() => ({ value: undefined }));
      if (!value) {
        if (size !== asset.size) throw new DownloadError("The download of Python was cut short.");
        return stream.close();
      }
      size += value.length;
      received += value.length;
      if (received === expected || performance.now() - told > 100) {
        told = performance.now();
        postMessage({ type: "downloading", fraction: received / expected });
      }
      stream.enqueue(value);
    },
  });
}

/**
 * Read a stream to its end. `Response` would do it, but hides the reason when the stream fails.
 * @param {ReadableStream<Uint8Array>} stream
 */
export const drain = (stream) => stream.pipeTo(new WritableStream());

/**
 * Fetch a file that the build has gzipped, because some hosts would not.
 * @param {Asset} asset
 */
export async function download(asset) {
  const [packed, check] = counted(asset, await open(asset)).tee();
  const bytes = new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  bytes.catch(() => {}); // The check below says why.
  await drain(check);
  return bytes;
}

/**
 * Fetch a file while Python waits in the middle of an import.
 * @param {Asset} asset
 */
export function downloadBlocking(asset) {
  const request = new XMLHttpRequest();
  request.open("GET", address(asset), false);
  request.responseType = "arraybuffer";
  request.send();
  return new Uint8Array(request.response);
}
