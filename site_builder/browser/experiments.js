// Buttons in the prose: each runs a scenario on its figure and unfolds the result beside it.

import { config } from "./config.js";
import { all, on, one, prefersStillness } from "./dom.js";

/** @import {Figure} from "./figure.js" */

/** @param {Map<string, Figure>} figures */
export function enableExperiments(figures) {
  on(document, "click", "[data-run]", (button) => {
    const name = button.dataset.run ?? "";
    const { figure, trail } = config.scenarios[name];
    figures.get(figure)?.go(trail);

    const guess = button.closest(".guess");
    if (guess) answerGuess(guess, button.dataset.choice);
    const result = one(`[data-result="${name}"]`);
    // The paragraph's earlier results make way, so that this one is beside the sentence.
    let above = result.previousElementSibling;
    for (; above?.matches(".result"); above = above.previousElementSibling) {
      above.classList.add("folded");
    }
    result.classList.remove("folded");
    button.classList.add("tried");
    const words = all("dt, dd, p", result).map((part) => part.textContent);
    one("#announcer").textContent = words.join(" ");
    result.scrollIntoView({ block: "nearest", behavior: prefersStillness() ? "auto" : "smooth" });
  });
}

/**
 * @param {Element} guess
 * @param {string | undefined} choice
 */
function answerGuess(guess, choice) {
  for (const [index, reply] of all(".replies p", guess).entries()) {
    reply.hidden = String(index) !== choice;
    one(`[data-choice="${index}"]`, guess).setAttribute("aria-pressed", String(!reply.hidden));
  }
}
