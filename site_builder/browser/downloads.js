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
 * Hand a response's bytes to `use` as they arrive, reporting progress and checking that all came.
 * @template Result
 * @param {Asset} asset
 * @param {Response} response
 * @param {(bytes: ReadableStream) => Promise<Result>} use
 */
export function consume(asset, response, use) {
  const reader = /** @type {ReadableStream} */ (response.body).getReader();
  let size = 0;
  let cutShort = false;
  const bytes = new ReadableStream({
    async pull(stream) {
      const { value } = await reader.read().catch(() => ({ value: undefined }));
      if (!value) {
        cutShort = size !== asset.size;
        return cutShort ? stream.error() : stream.close();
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
  return use(bytes).catch((error) => {
    throw cutShort ? new DownloadError("The download of Python was cut short.") : error;
  });
}

/**
 * Fetch a file that the build has gzipped, because some hosts would not.
 * @param {Asset} asset
 */
export async function download(asset) {
  return consume(asset, await open(asset), (bytes) =>
    new Response(bytes.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer(),
  );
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
