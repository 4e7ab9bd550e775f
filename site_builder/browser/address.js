// Opens what the address's fragment names: `#scenario`, or `#figure/` and a link to a state.

import { config } from "./config.js";
import { on } from "./dom.js";

/** @import {Figure} from "./figure.js" */

/**
 * @param {Map<string, Figure>} figures
 * @param {boolean} embedded an embed neither scrolls the page around it nor starts Python unasked
 */
export function followAddress(figures, embedded) {
  // Without scripts, `#scenario` leads to its result in the prose. With them it leads to the
  // figure, and the browser must not pull the page back.
  for (const name of Object.keys(config.scenarios)) {
    document.getElementById(name)?.removeAttribute("id");
  }

  function follow() {
    const [name, ...rest] = location.hash.slice(1).split("/");
    const scenario = Object.hasOwn(config.scenarios, name) ? config.scenarios[name] : undefined;
    const figure = figures.get(scenario?.figure ?? name);
    if (figure && (scenario || rest.length)) {
      const trail = scenario?.trail ?? [`link:${rest.join("/")}`];
      if (embedded && !scenario) figure.offer(trail);
      else figure.go(trail);
      if (!embedded) reveal(figure.element);
    } else if (document.querySelector(":target") || document.getElementById(name)) {
      document.getElementById(name)?.closest("details")?.setAttribute("open", "");
    } else if (name && name !== "top") {
      [...figures.values()][0]?.tell("This link is incomplete, or names something that has gone.");
    }
  }

  addEventListener("hashchange", follow);
  // A second click on a link changes no fragment, but should still restore its state.
  on(document, "click", 'a[href^="#"]', (link) => {
    if (link.getAttribute("href") === location.hash) setTimeout(follow);
  });
  follow();
}

/** @param {HTMLElement} element */
function reveal(element) {
  element.scrollIntoView();
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
