// The editor's lists: what the check has found, the marks, and the floors.

import { byId, field, html, refresh } from "./dom.js";
import { nouns } from "./edit-fields.js";
import { sentence } from "./format.js";

/** @typedef {import("./edit-draft.js").Draft} Draft */

/**
 * @param {Draft} draft
 * @param {Desk} desk
 * @param {Findings} findings
 */
export function showFindings(draft, desk, { faults = [], unreachable = {}, warnings = [], from }) {
  /** @type {(kind: string, text: string, ...more: Child[]) => HTMLElement} */
  const line = (kind, text, ...more) =>
    html("li", { class: kind }, html("span", {}, sentence(text)), ...more);

  /** @type {(text: string, click: () => void) => HTMLElement} */
  const button = (text, click) => html("button", { click }, text);

  const blocking = faults.map(({ id = 0, field: key, text, conflict }) =>
    line(
      "bad",
      `it cannot be saved: ${text}`,
      conflict && button("Keep mine", () => desk.act(() => draft.resolve(id, key, true))),
      conflict && button("Take the file's", () => desk.act(() => draft.resolve(id, key, false))),
      !conflict && draft.find(id) && button("Show", () => desk.select(id)),
    ),
  );
  const lost = Object.entries(unreachable).map(([name, why]) =>
    line("bad", `it cannot reach ${name}: ${why}`),
  );
  const fine =
    draft.all("places").length > 0 ? `it can reach every place from ${from}` : "there is no place yet";
  refresh(byId("faults"), [faults, unreachable, warnings, fine], () => [
    ...blocking,
    ...lost,
    from && lost.length === 0 && line("good", fine),
    ...warnings.map((text) => line("warning", text)),
  ]);
}

/**
 * Lists the marks of a floor, after those of the whole site.
 * @param {Draft} draft
 * @param {Desk} desk
 * @param {{floor: number, selected: number, findings: Findings}} state
 */
export function showList(draft, desk, { floor, selected, findings: { faults = [], unreachable = {} } }) {
  const order = ["places", "doors", "zones", "stops", "floors", "battery", "site"];
  const rows = order
    .flatMap((kind) => draft.all(/** @type {Kind} */ (kind)))
    .filter((part) => (part.kind === "floors" ? part.id === floor : !part.floor || part.floor === floor))
    .map((part) => ({
      id: part.id,
      noun: part.values.dock ? "dock" : part.kind === "stops" ? "lift" : nouns[part.kind],
      name: part.kind === "site" ? "Time zone" : part.kind === "battery" ? "Charge" : draft.nameOf(part),
      remark: faults.some(({ id }) => id === part.id || (id && id === part.lift))
        ? "needs mending"
        : part.kind === "places" &&
          Object.hasOwn(unreachable, part.name.trim().normalize()) &&
          "out of reach",
    }));

  refresh(byId("list"), [rows, selected], () =>
    rows.map(({ id, noun, name, remark }) =>
      html(
        "button",
        {
          class: "entry",
          "aria-current": id === selected && "true",
          click: () => {
            desk.select(id);
            byId("fields").querySelector("input")?.focus();
          },
        },
        html("small", { class: "kind" }, noun),
        html("span", {}, name),
        remark && html("small", { class: "bad" }, remark),
      ),
    ),
  );
}

/**
 * @param {Draft} draft
 * @param {number} shown
 */
export function showFloors(draft, shown) {
  const floors = draft.all("floors").map(({ id, name }) => ({ id, name }));
  refresh(byId("level"), floors, () =>
    floors.toReversed().map(({ id, name }) => html("option", { value: id }, name)),
  );
  field("level").value = String(shown);
  byId("levels").hidden = floors.length < 2;
}
