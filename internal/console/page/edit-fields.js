// The fields of the editor's form, for each kind of mark.

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} label
 * @property {"text" | "number" | "angle" | "tick"} type
 * @property {string} [blank] What an empty field stands for.
 * @property {boolean} [wide]
 * @property {boolean} [rare] It is shown only if the file has it.
 */

/** @type {Field} */
const hours = {
  key: "hours",
  label: "Opening hours, as in mon-fri 08:00-17:00",
  type: "text",
  blank: "always",
  wide: true,
};

/** @type {Record<Kind, Field[]>} */
export const fields = {
  site: [
    {
      key: "timezone",
      label: "Time zone, as in Europe/Paris",
      type: "text",
      blank: "the computer's",
      wide: true,
    },
  ],
  floors: [{ key: "map", label: "ROS map", type: "text", blank: "its YAML file", wide: true }],
  places: [
    { key: "yaw", label: "Heading, °", type: "angle", blank: "any" },
    { key: "radius", label: "Radius, m", type: "number", blank: "0.3" },
    { key: "yaw_tolerance", label: "Heading to within, °", type: "number", blank: "14" },
    hours,
    { key: "dock", label: "Dock", type: "tick" },
    { key: "parking", label: "Parking", type: "tick" },
    { key: "evacuate_to", label: "Refuge in an evacuation", type: "tick", wide: true },
  ],
  doors: [
    { key: "automatic", label: "Automatic: it opens when a robot asks", type: "tick", wide: true },
    { key: "closed", label: "It starts shut in a simulation", type: "tick", wide: true, rare: true },
    hours,
  ],
  zones: [
    {
      key: "traversability",
      label: "Traversability: 0 keeps robots out",
      type: "number",
      blank: "1, ordinary floor",
    },
    { key: "speed", label: "Speed limit, m/s", type: "number", blank: "none" },
    { key: "one_way", label: "One-way heading, °", type: "angle", blank: "both ways" },
    { key: "no_stopping", label: "No stopping", type: "tick", wide: true },
    {
      key: "keep_out",
      label: "Robots keep out, whatever the traversability",
      type: "tick",
      wide: true,
      rare: true,
    },
  ],
  lifts: [{ key: "takes", label: "Time from stop to stop", type: "text", blank: "8s", wide: true }],
  stops: [{ key: "front", label: "Heading of its front, °", type: "angle", blank: "the door's side" }],
  battery: [
    { key: "driving", label: "A charge drives for", type: "text" },
    { key: "charging", label: "Charging takes", type: "text" },
    { key: "reserve", label: "Reserve", type: "text", blank: "20%", rare: true },
    { key: "standing", label: "A charge stands for", type: "text", rare: true },
    { key: "do", label: "Skill that docks", type: "text", rare: true },
    { key: "undo", label: "Skill that undocks", type: "text", rare: true },
  ],
};

/** @type {Record<Kind, string>} */
export const nouns = {
  site: "site",
  battery: "battery",
  floors: "floor",
  lifts: "lift",
  stops: "stop",
  places: "place",
  doors: "door",
  zones: "zone",
};

/**
 * Names a point of a mark.
 * @param {Kind} kind
 * @param {number} index
 */
export function pointName(kind, index) {
  if (kind === "places") return "";
  if (kind === "zones") return `Corner ${index + 1} `;
  return index < 2 ? `Post ${index + 1} ` : "Cabin ";
}
