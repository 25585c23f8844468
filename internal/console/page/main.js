// Starts the page in the mode that Milou serves.

import { byId, fill } from "./dom.js";
import { edit } from "./edit.js";
import { live } from "./live.js";
import { replay } from "./replay.js";
import { opening } from "./source.js";

// The token is a cookie by now.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);

const opened = await opening();
document.title = `${opened.scene.title} · Milou`;
fill(byId("title"), opened.scene.title);

for (const element of document.querySelectorAll("[data-in]")) {
  if (!element.matches(`[data-in~=${opened.mode}]`)) element.remove();
}
document.body.dataset.mode = opened.mode;

if (opened.mode === "edit") await edit(/** @type {EditOpening} */ (opened));
else if (opened.mode === "replay") await replay(opened);
else await live(opened);
