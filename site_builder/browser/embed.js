// What a figure needs when it stands in a frame on someone else's page.

import { one } from "./dom.js";

export function enableEmbed() {
  const html = document.documentElement;
  const theme = new URLSearchParams(location.search).get("theme");
  if (theme === "light" || theme === "dark") html.dataset.theme = theme;

  // The height is all that the page around it is told.
  new ResizeObserver(() => {
    parent.postMessage({ cutlineHeight: Math.ceil(html.getBoundingClientRect().height) }, "*");
  }).observe(document.body);

  const back = /** @type {HTMLAnchorElement} */ (one("#back"));
  back.hash = location.hash || back.hash;
  back.addEventListener("click", (event) => {
    event.preventDefault();
    if (!open(back.href)) location.href = back.href; // A sandbox may forbid new tabs.
  });
}
