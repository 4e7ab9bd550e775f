// The engine's own answers, recorded by the build, for use until Python can give them itself.

import { config, root } from "./config.js";

/** @typedef {{html: string, link: string | null, notice: string}} Frame */

/** @type {Map<string, Promise<Record<string, Frame>>>} */
const files = new Map();

/**
 * @param {string} figure
 * @param {"presses" | "results" | "steps"} kind
 */
export function fetchRecording(figure, kind) {
  const path = config.figures[figure][kind];
  const file =
    files.get(path) ??
    fetch(new URL(path, root), { signal: AbortSignal.timeout(20_000) })
      .then((response) => response.json())
      .catch(() => {
        files.delete(path); // Python can answer instead, and the next press tries again.
        return {};
      });
  files.set(path, file);
  return file;
}

/**
 * @param {string} figure
 * @param {string[]} trail
 * @returns {Promise<Frame | undefined>}
 */
export async function recorded(figure, trail) {
  const key = trail.join(" ");
  const guided = Object.values(config.scenarios).filter(
    (scenario) => scenario.figure === figure && trail.every((a, i) => a === scenario.trail[i]),
  );
  if (guided.some((scenario) => scenario.trail.length === trail.length)) {
    return (await fetchRecording(figure, "results"))[key];
  }
  const pressed = trail.length < 2 ? (await fetchRecording(figure, "presses"))[key] : undefined;
  return pressed ?? (guided.length ? (await fetchRecording(figure, "steps"))[key] : undefined);
}
