// Starts the page in the mode that Milou serves.

import { byId, fill, stale } from "./dom.js";
import { edit } from "./edit.js";
import { live } from "./live.js";
import { replay } from "./replay.js";
import { describe, opening, pause } from "./source.js";

/** @returns {Promise<Opening>} */
async function open() {
  for (;;) {
    try {
      return await opening();
    } catch (error) {
      stale(`${describe(error)}. Trying again.`);
      await pause(1000);
    }
  }
}

// The token is a cookie by now.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);

const opened = await open();
stale("");
document.title = `${opened.scene.title} · Milou`;
fill(byId("title"), opened.scene.title);

for (const element of document.querySelectorAll("[data-in]")) {
  if (!element.matches(`[data-in~=${opened.mode}]`)) element.remove();
}
document.body.dataset.mode = opened.mode;

if (opened.mode === "edit") await edit(/** @type {EditOpening} */ (opened));
else if (opened.mode === "replay") await replay(opened);
else await live(opened);
