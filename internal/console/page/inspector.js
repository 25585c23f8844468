// The form for the mark that is selected in the editor.

import { byId, fill, html } from "./dom.js";
import { singular } from "./marks.js";

/**
 * @param {Draft} draft
 * @param {Mark | undefined} mark
 * @param {(change: () => void, rebuildForm?: boolean) => void} change Applies a change to the draft.
 */
export function inspect(draft, mark, change) {
  if (!mark) {
    fill(
      byId("fields"),
      html(
        "p",
        { class: "quiet wide" },
        "Pick a tool, and click on the map. Select a mark to rename or move it.",
      ),
    );
    return;
  }

  /** @type {(label: string, value: number, limits: Attributes, keep: (value: number) => void) => HTMLElement} */
  const number = (label, value, limits, keep) => {
    const input = html("input", { type: "number", step: "any", required: true, value, ...limits });
    input.addEventListener("input", () => input.validity.valid && change(() => keep(input.valueAsNumber)));
    return html("label", {}, label, input);
  };

  const docks = mark.kind === "places" && draft.dock === mark.name && mark.name !== "";
  const name = html("input", { id: "name", value: mark.name, maxlength: 100, autocomplete: "off" });
  name.addEventListener("input", () =>
    change(() => {
      mark.name = name.value;
      if (docks) draft.dock = mark.name;
    }),
  );

  const corners = mark.points.flatMap((point, i) =>
    ["x", "y"].map((axis, j) =>
      number(mark.points.length > 1 ? `${axis}${i + 1}` : axis, point[j], {}, (value) => (point[j] = value)),
    ),
  );
  const dock = html("input", { type: "checkbox", id: "dock", checked: docks });
  dock.addEventListener("change", () => change(() => (draft.dock = dock.checked ? mark.name : ""), true));

  const remove = () =>
    change(() => {
      if (docks) draft.dock = "";
      draft.marks.splice(draft.marks.indexOf(mark), 1);
    }, true);

  fill(
    byId("fields"),
    html("label", { class: "wide" }, `Name of the ${singular[mark.kind]}`, name),
    ...corners,
    mark.kind === "places" &&
      number("Radius, m", mark.amount, { min: 0.02, max: 1000 }, (value) => (mark.amount = value)),
    mark.kind === "zones" &&
      number("Traversability", mark.amount, { min: 0, max: 1 }, (value) => (mark.amount = value)),
    mark.kind === "zones" && html("small", {}, "0 keeps the robot out, and 1 is ordinary floor."),
    mark.kind === "places" && html("label", { class: "tick" }, dock, "The dock is here"),
    docks &&
      number("A charge drives for, min", draft.driving, { min: 1 }, (value) => (draft.driving = value)),
    docks && number("Charging takes, min", draft.charging, { min: 1 }, (value) => (draft.charging = value)),
    html(
      "button",
      { type: "button", class: "wide", id: "delete", click: remove },
      `Delete the ${singular[mark.kind]}`,
    ),
  );
}
