// "Copy link", "Embed" and "Download SVG".

import { config, root } from "./config.js";
import { copy, on, one } from "./dom.js";
import { ask } from "./engine.js";

/** @import {Figure} from "./figure.js" */

const RESIZE = `<script>
addEventListener("message", ({ source, data }) => {
  for (const frame of document.querySelectorAll("iframe"))
    if (frame.contentWindow === source && data?.cutlineHeight)
      frame.style.height = Number(data.cutlineHeight) + "px";
});
</script>`;

/**
 * Describe what a figure shows. `named` is set if the build made a page and a picture of it.
 * @param {Figure} figure
 */
function moment({ name, shown, link }) {
  const scenario = Object.entries(config.scenarios).find(
    ([, { figure, trail }]) => figure === name && trail.join(" ") === shown.join(" "),
  );
  const named = shown.length ? scenario?.[0] : name;
  const title = scenario?.[1].title ?? config.figures[name].title;
  return { named, title, fragment: named ?? (link && `${name}/${link}`) };
}

/**
 * @param {Figure} figure
 * @param {HTMLElement} button
 */
async function copyLink(figure, button) {
  history.replaceState(null, "", `#${moment(figure).fragment}`);
  if (await copy(button, location.href)) one("#announcer").textContent = "Link copied.";
  else figure.tell("The link is in the address bar. Copy it from there.");
}

/** @param {Figure} figure */
function openEmbedDialog(figure) {
  const { named, title, fragment } = moment(figure);
  const site = config.baseUrl || root.href;
  const theme = /** @type {HTMLSelectElement} */ (one("#embed-theme"));
  /** @type {(name: string, text: string) => void} */
  const fill = (name, text) => {
    one(`#embed-${name}`).textContent = text;
  };

  function fillFrame() {
    const query = theme.value && `?theme=${theme.value}`;
    const frame = document.createElement("template").content.ownerDocument.createElement("iframe");
    const [narrow, wide] = config.figures[figure.name].embedHeights;
    const attributes = {
      src: `${site}embed/${named ?? figure.name}/${query}${named ? "" : `#${fragment}`}`,
      title,
      loading: "lazy",
      style: `width:100%;height:clamp(${wide}px,(720px - 100vw)*99,${narrow}px);border:0`,
    };
    for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, value);
    fill("iframe", frame.outerHTML);
  }

  theme.oninput = fillFrame;
  fillFrame();
  fill("resize", RESIZE);
  const picture = named ? `${site}pictures/${named}.svg` : `${figure.name}.svg`;
  fill("markdown", `[![${title.replace(/[[\]\\]/g, "\\$&")}](${picture})](${site}#${fragment})`);
  one("#embed-note").hidden = Boolean(named);
  /** @type {HTMLDialogElement} */ (one("#embed-dialog")).showModal();
}

/** @param {Figure} figure */
async function downloadPicture(figure) {
  const { named, title } = moment(figure);
  const link = document.createElement("a");
  link.download = `${named ?? figure.name}.svg`;
  if (named) link.href = new URL(`pictures/${named}.svg`, root).href;
  else {
    const request = { part: "picture", figure: figure.name, trail: figure.shown, title };
    const svg = await ask(request).catch(() => undefined); // The figure shows the failure.
    if (!svg) return;
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  }
  link.click();
}

/** @param {Map<string, Figure>} figures */
export function enableSharing(figures) {
  for (const figure of figures.values()) {
    on(figure.element, "click", "[data-share]", async (button) => {
      if (figure.trail !== figure.shown) await figure.settled;
      if (button.dataset.share === "picture") downloadPicture(figure);
      else if (!moment(figure).fragment) figure.tell("There are too many steps here for a link.");
      else if (button.dataset.share === "link") copyLink(figure, button);
      else openEmbedDialog(figure);
    });
  }
  const dialog = /** @type {HTMLDialogElement} */ (one("#embed-dialog"));
  on(dialog, "click", "[data-close]", () => dialog.close());
  on(dialog, "click", "[data-copy]", (button) => {
    const field = /** @type {HTMLTextAreaElement} */ (one(`#${button.dataset.copy}`));
    field.select();
    copy(button, field.value);
  });
}
