// Python can take a whole tab down, and nothing can catch that. A flag is stored while it does
// heavy work. If a later visit finds the flag, and no live tab owns it, that is what happened.

const KEY = "cutline-python-working";

/** @type {(() => void) | undefined} */
let release;

/** @param {boolean} working */
export function markWorking(working) {
  if (working === Boolean(release)) return;
  release?.();
  release = undefined;
  try {
    if (working) localStorage.setItem(KEY, "1");
    else localStorage.removeItem(KEY);
  } catch {
    return; // Storage is blocked, as it often is in an embed.
  }
  if (!working) return;
  const held = new Promise((resolve) => {
    release = () => resolve(undefined);
  });
  navigator.locks?.request(KEY, { mode: "shared" }, () => held).catch(() => {});
}

export async function crashedLastTime() {
  try {
    if (!localStorage.getItem(KEY)) return false;
    const locks = await navigator.locks?.query();
    return !locks?.held?.some((lock) => lock.name === KEY);
  } catch {
    return false;
  }
}

addEventListener("pagehide", () => markWorking(false));
