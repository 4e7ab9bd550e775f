// Comforts for reading the article: a contents list that keeps its place, and complete printing.

import { all } from "./dom.js";

export function enableReading() {
  const links = all(".contents a");
  const headings = all(".chapters > h2");
  const figures = all(".chapters .figure");
  const contents = links[0]?.closest("ol");

  function update() {
    const current = headings.findLastIndex((h) => h.getBoundingClientRect().top < innerHeight / 3);
    for (const [index, link] of links.entries()) {
      link.ariaCurrent = index === Math.max(current, 0) ? "location" : null;
    }
    // A wide figure needs the margin, so the list steps aside while one passes.
    const list = contents?.getBoundingClientRect();
    const covered = figures.some((figure) => {
      const box = figure.getBoundingClientRect();
      return (
        list && box.left < list.right && box.top < list.bottom + 24 && box.bottom > list.top - 24
      );
    });
    contents?.classList.toggle("covered", covered);
  }
  addEventListener("scroll", update, { passive: true });

  addEventListener("beforeprint", () => {
    const closed = all("details:not([open], .figure *)");
    for (const details of closed) details.setAttribute("open", "");
    const restore = () => {
      for (const details of closed) details.removeAttribute("open");
    };
    addEventListener("afterprint", restore, { once: true });
  });
}
