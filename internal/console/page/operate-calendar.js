// Lists the missions that repeat, and lets an operator change their times, end them, or add others.

import { listAll, randomID } from "./api.js";
import { dayNames, describeCron, readCron, writeCron } from "./cron.js";
import { byId, fill, html, notify, onEscape, set } from "./dom.js";
import { span } from "./format.js";
import { importanceField, importanceOf } from "./importance.js";
import { command } from "./operate-feed.js";
import { cancelling, titleFor } from "./operate-missions.js";
import { Rows, clauses, offerForm, row } from "./operate-rows.js";
import { fieldOf } from "./order-fields.js";
import { label, timeOf } from "./order-words.js";

/** @type {OfferedJob} A trip to a place is offered beside the site's jobs. */
const trip = { name: "", parameters: [{ name: "to", type: "place", required: true }] };

/**
 * Returns the fields of a calendar, and the function that reads them. That tells of any mistake, and then
 * returns "". A calendar that is more than times and days is edited as it is written.
 * @param {string} [calendar]
 */
function whenFields(calendar) {
  const weekly = calendar ? readCron(calendar) : { times: [], days: [0, 1, 2, 3, 4] };
  const value = weekly?.times.join(", ") ?? calendar;
  const typed = html("input", {
    value,
    required: true,
    autocomplete: "off",
    placeholder: "as in 08:00, 12:00",
  });
  const isOn = (/** @type {Element} */ day) => day.getAttribute("aria-pressed") === "true";
  const days = dayNames.map((name, i) => {
    const pressed = String(weekly?.days.includes(i));
    const day = html("button", { type: "button", "data-repeats": true, "aria-pressed": pressed }, name);
    return set(day, { click: () => set(day, { "aria-pressed": String(!isOn(day)) }) });
  });

  const element = html(
    "div",
    { class: "when" },
    html("label", {}, weekly ? "Times" : "Minute, hour, day, month and weekday, as in cron", typed),
    weekly && html("div", { class: "days", role: "group", "aria-label": "Days" }, ...days),
  );
  const read = () => {
    try {
      const chosen = days.flatMap((day, i) => (isOn(day) ? [i] : []));
      return weekly ? writeCron(typed.value, chosen) : typed.value.trim();
    } catch (error) {
      notify(/** @type {Error} */ (error).message, true);
      return "";
    }
  };
  return { element, read };
}

export class Calendar {
  #now = "";
  #rows = new Rows(
    byId("rounds"),
    (/** @type {Mission} */ { id }) => id,
    (m) => this.#row(m),
  );

  /** @param {string} now */
  async read(now) {
    /** @type {Mission[]} */
    const all = await listAll("missions", { status: "pending", repeats: "true" });
    this.#now = now;
    this.#rows.show(all.reverse(), "No mission repeats.");
  }

  /**
   * @param {Mission} m
   * @returns {LiveRow<Mission>}
   */
  #row(m) {
    let when = whenFields();
    const [change, form] = offerForm({
      button: ["order", "Change the times", m.name],
      fields: () => [(when = whenFields(m.calendar)).element],
      confirm: "Apply",
      submit: async () => {
        const calendar = when.read();
        const done = `${m.name} is now ${describeCron(calendar)}`;
        return calendar !== "" && command("PATCH", ["missions", m.id], { calendar }, { done });
      },
    });
    const [cancel, warning] = cancelling(m);
    const { element, say } = row(titleFor(m), Boolean(m.calendar) && change, cancel, form, warning);

    const draw = (/** @type {Mission} */ latest) => {
      const { calendar, every = 0, released_at, times, rounds = 0, missed, status } = (m = latest);
      const coming = released_at && Date.parse(released_at) > Date.parse(this.#now);
      const detail = clauses(
        calendar ? describeCron(calendar) : `every ${span(every)}`,
        status === "paused" && "paused",
        released_at && `${coming ? "next" : "a round is open since"} ${timeOf(released_at, this.#now)}`,
        times && `${times - rounds} to go`,
        missed && `${missed} missed`,
      );
      say(detail, status === "active" ? "busy" : "");
    };
    return { element, draw };
  }
}

/** The form that adds rounds to the calendar. */
export class RoundsForm {
  #name = html("input", { required: true, maxlength: 100, autocomplete: "off" });
  #job = html("select", { change: () => this.#showParameters() });
  #deadline = html("input", { placeholder: "until the next", autocomplete: "off" });
  #importance = importanceField(html("input", { value: 0 }));
  #parameters = html("div");
  #when = whenFields();
  #site = { jobs: [trip], places: /** @type {string[]} */ ([]) };

  /** @type {ReturnType<typeof fieldOf>[]} */
  #fields = [];

  /** The last entry that was not known to be taken. Sent again under the same id, it is not added twice. */
  #unanswered = { text: "", id: "" };

  constructor() {
    const labelled = { Name: this.#name, Work: this.#job };
    const more = { "Time for each round": this.#deadline, Importance: this.#importance };
    const labels = (/** @type {object} */ all) =>
      Object.entries(all).map((parts) => html("label", {}, ...parts));
    const add = html("button", { class: "primary" }, "Add to the calendar");
    fill(byId("add"), ...labels(labelled), this.#parameters, this.#when.element, ...labels(more), add);
    onEscape(byId("add"), () => {
      set(byId("adding"), { open: false }).querySelector("summary")?.focus();
    });
    set(byId("add"), {
      submit: (event) => {
        event.preventDefault();
        this.#submit();
      },
    });
  }

  /** @param {OperatedSite} site */
  offer({ scene, jobs }) {
    const site = { jobs: [trip, ...jobs], places: (scene.places ?? []).map(({ name }) => name) };
    if (JSON.stringify(site) === JSON.stringify(this.#site)) return; // what has been typed stays
    this.#site = site;
    fill(
      this.#job,
      ...site.jobs.map(({ name }) => html("option", { value: name }, label(name || "go to a place"))),
    );
    this.#showParameters();
  }

  #showParameters() {
    const { parameters } = this.#site.jobs.find(({ name }) => name === this.#job.value) ?? trip;
    const asked = parameters.filter(({ required, name }) => required || name === "item");
    this.#fields = asked.map((parameter) => fieldOf(parameter, this.#site.places));
    fill(this.#parameters, ...this.#fields.map(({ element }) => element));
  }

  async #submit() {
    const [calendar, job, name] = [this.#when.read(), this.#job.value, this.#name.value.trim()];
    if (!calendar) return;
    const values = this.#fields.map(({ parameter, value }) => [parameter.name, value()]);
    const given = Object.fromEntries(values.filter(([, value]) => value !== ""));
    const mission = {
      name,
      calendar,
      deadline: this.#deadline.value.trim() || null,
      importance: importanceOf(this.#importance),
      ...(job ? { job, with: given } : { task: { goto: given.to } }),
    };
    const done = `${name} is added, ${describeCron(calendar)}`;
    const text = JSON.stringify(mission);
    if (text !== this.#unanswered.text) this.#unanswered = { text, id: `rounds-${randomID()}` };
    if (!(await command("PUT", ["missions", this.#unanswered.id], mission, { done }))) return;
    this.#unanswered.text = "";
    /** @type {HTMLFormElement} */ (byId("add")).reset();
    this.#showParameters();
    set(byId("adding"), { open: false });
  }
}
