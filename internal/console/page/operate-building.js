// Lists the lifts, the docks, the loads and the closures, and offers the report.

import { byId, field, fill, html, notify, set } from "./dom.js";
import { command } from "./operate-feed.js";
import { Rows, action, clauses, offerForm, row } from "./operate-rows.js";
import { timeOf } from "./order-words.js";

/** @typedef {{title: string, detail: string, state: string}} Facility */

/** @type {Record<string, string | undefined>} */
const outOfUse = { fire: "in fire mode", offline: "out of service", silent: "not heard" };

/**
 * Returns the button and the form that take a load off the books.
 * @param {BookedLoad} load
 */
export function offerClear({ id, mission }) {
  const went = html("input", { maxlength: 100, required: true });
  return offerForm({
    button: ["operate", "Taken off", `the load of ${mission}`],
    fields: () => [html("label", {}, "Where it went", went)],
    confirm: "Clear it",
    submit: () => command("POST", ["loads", id, "clear"], { went: went.value }),
  });
}

/**
 * @param {Overview} overview
 * @returns {Facility[]}
 */
function facilitiesOf({ lifts, docks, closures, robots }) {
  const charging = robots.filter(({ activity }) => activity === "charge").map(({ name }) => name);
  return [
    ...lifts.map(({ name, service, floor, open, holder }) => {
      const trouble = outOfUse[service] ?? (closures.some((closure) => closure.name === name) && "closed");
      return {
        title: `Lift “${name}”`,
        detail: clauses(trouble, floor && `at ${floor}`, open && "open", holder && `for ${holder}`),
        state: trouble ? "urgent" : holder ? "busy" : "",
      };
    }),
    ...docks.map(({ name, floor, robot }) => ({
      title: `Dock “${name}”` + (floor ? ` on ${floor}` : ""),
      detail: robot ? `${robot} ${charging.includes(robot) ? "is charging" : "stands here"}` : "Free",
      state: robot ? "busy" : "",
    })),
  ];
}

export class Building {
  #now = "";

  #facilities = new Rows(
    byId("equipment"),
    (/** @type {Facility} */ { title }) => title,
    ({ title }) => {
      const { element, say } = row([title]);
      return { element, draw: ({ detail, state }) => say(detail, state) };
    },
  );

  #loads = new Rows(
    byId("cargo"),
    (/** @type {BookedLoad} */ { id, robot }) => `${robot} ${id}`,
    (load) => {
      const { element, say } = row([`${load.item ?? "A load"} on ${load.robot}`], ...offerClear(load));
      const draw = (/** @type {BookedLoad} */ { mission, to, since, unsure, stranded }) => {
        const aboard = unsure ? "perhaps aboard" : since && `aboard since ${timeOf(since, this.#now)}`;
        const detail = clauses(
          `for ${mission}`,
          to && `to ${to}`,
          aboard,
          stranded && "its mission has ended",
        );
        say(detail, stranded ? "urgent" : "busy");
      };
      return { element, draw };
    },
  );

  #closures = new Rows(
    byId("closures"),
    (/** @type {Overview["closures"][0]} */ { name }) => name,
    ({ name }) => {
      const open = action("operate", "Open", name, () => command("DELETE", ["closures", name]));
      const { element, say } = row([name], open);
      return {
        element,
        draw: ({ by, until }) =>
          say(clauses(`by ${by}`, `until ${until ? timeOf(until, this.#now) : "it is opened"}`), "held"),
      };
    },
  );

  constructor() {
    set(byId("close"), {
      submit: async (event) => {
        event.preventDefault();
        const typed = field("close-for").value.trim();
        const [, until] = typed.match(/^(?:until|till|to) (.*\d.*)/i) ?? [];
        if (/^[0.,]+\D*$/.test(typed)) return notify("Give a time such as 2 hours, or leave it empty.", true);
        const lasts = until ? { until } : { for: typed.replace(/^for /i, "") || null };
        const closed = await command("PUT", ["closures", field("close-name").value], lasts);
        if (closed) /** @type {HTMLFormElement} */ (byId("close")).reset();
      },
    });

    for (const id of ["first-day", "last-day"]) set(byId(id), { input: () => this.#linkReport() });
  }

  /** Points the report's links at the days that are chosen, or else at today. */
  #linkReport() {
    const days = ["first-day", "last-day"].map((id) => field(id).value || this.#now.slice(0, 10));
    const [from, to] = days.sort();
    const address = `api/v1/report?${new URLSearchParams({ from, to })}`;
    set(byId("report-page"), { href: address });
    set(byId("report-table"), { href: `${address}&format=csv` });
  }

  /** @param {Scene} scene */
  setScene({ zones = [], doors = [], lifts = [] }) {
    const chosen = field("close-name").value;
    const kinds = {
      Zones: zones.filter(({ traversability }) => traversability > 0),
      Doors: doors,
      Lifts: lifts,
    };
    const groups = Object.entries(kinds).flatMap(([label, all]) => {
      const options = all.map(({ name }) => html("option", { value: name, selected: name === chosen }, name));
      return options.length ? [html("optgroup", { label }, ...options)] : [];
    });
    fill(byId("close-name"), html("option", { value: "" }, "Choose…"), ...groups);
    byId("close").hidden = groups.length === 0;
    byId("unclosable").hidden = kinds.Zones.length > 0;
  }

  /**
   * Puts a zone or a door in the form that closes it, if it can be closed.
   * @param {string} name
   */
  choose(name) {
    const choice = /** @type {HTMLSelectElement} */ (byId("close-name"));
    if (![...choice.options].some(({ value }) => value === name)) return;
    choice.value = name;
    byId("close-for").focus();
  }

  /** @param {Overview} overview */
  show(overview) {
    const facilities = facilitiesOf(overview);
    const [today, before] = [overview.now, this.#now].map((time) => time.slice(0, 10));
    this.#now = overview.now;
    if (today !== before) {
      field("first-day").defaultValue = field("last-day").defaultValue = today;
      this.#linkReport();
    }
    byId("facilities").hidden = facilities.length === 0;
    this.#facilities.show(facilities, "");
    this.#loads.show(overview.loads, "No robot carries anything.");
    this.#closures.show(overview.closures, "Nothing is closed.");
  }
}
