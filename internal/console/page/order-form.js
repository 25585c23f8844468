// The form of a new order: choose a job, fill it in, see the expected time, and confirm.

import { Problem, call, isFinal, missionPath, randomID } from "./api.js";
import { byId, field, fill, html, notify, set } from "./dom.js";
import { fieldOf } from "./order-fields.js";
import { label, plain, roughly, timeOf } from "./order-words.js";
import { describe, pause } from "./source.js";

/** In milliseconds: how long an unanswered order is sent again, the pause in between, and a quote's life. */
const [patience, retry, quoteLife] = [20_000, 500, 60_000];

/** @param {Quote} quote */
function quoteText({ fits, expected_at = "", expected_in = 0, misfit = "", displaces = [] }) {
  if (!fits)
    return [html("b", { class: "bad" }, "It cannot be fitted in at present"), html("p", {}, plain(misfit))];
  const soon = expected_in < 12 * 3600;
  return [
    html("b", {}, `Done at about ${timeOf(expected_at, soon ? expected_at : "")}`),
    html("p", {}, `That is in ${roughly(expected_in)}.`),
    displaces.length > 0 &&
      html("p", { class: "bad" }, `There would be no time for ${displaces.join(", ")}.`),
  ];
}

export class OrderForm {
  #desk;
  #ordered;
  #site = { jobs: /** @type {OfferedJob[]} */ ([]), places: /** @type {string[]} */ ([]) };
  #deadline = html("input", { "data-path": "deadline", placeholder: "as in 20 min", autocomplete: "off" });

  /** @type {ReturnType<typeof fieldOf>[]} */
  #fields = [];

  /** The id of the order in the form. It is kept until that is known to be taken, so none is done twice. */
  #id = randomID();

  /** Counts the changes to the form, so that a quote for an earlier state is dropped. */
  #version = 0;
  #expiry = 0;

  /**
   * @param {OrderDesk} desk
   * @param {() => void} ordered
   */
  constructor(desk, ordered) {
    this.#desk = desk;
    this.#ordered = ordered;
    byId("form").hidden = !desk.mayOrder;
    byId("watching").hidden = desk.mayOrder;
    set(byId("job"), { change: () => this.#build() });
    set(byId("confirm"), { click: () => this.#confirm() });
    byId("form").addEventListener("input", () => this.#withdrawQuote(), true);
    byId("form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#quote();
    });
  }

  /**
   * Offers a site's jobs. What has been typed stays, unless the site has changed.
   * @param {OfferedJob[]} jobs
   * @param {string[]} places
   */
  offer(jobs, places) {
    const site = { jobs, places: places.toSorted(new Intl.Collator("en", { numeric: true }).compare) };
    if (JSON.stringify(site) === JSON.stringify(this.#site)) return;
    this.#site = site;
    const chosen = field("job").value || "deliver"; // every site has that job
    const option = (/** @type {OfferedJob} */ { name }) =>
      html("option", { value: name, selected: name === chosen }, label(name));
    fill(byId("job"), ...jobs.map(option));
    this.#build();
  }

  /** Makes empty fields for the chosen job. The first place that it needs is this one. */
  #build() {
    const job = this.#site.jobs.find(({ name }) => name === field("job").value);
    const parameters = job?.parameters ?? [];
    const first = parameters.find(({ type, required }) => type === "place" && required);
    this.#fields = parameters.map((p) => fieldOf(p, this.#site.places, p === first ? this.#desk.place : ""));

    const main = this.#fields.filter(({ parameter }) => parameter.required || parameter.type === "text");
    const others = this.#fields.filter((field) => !main.includes(field));
    const deadline = html("label", {}, "Needed within", this.#deadline);
    this.#deadline.value = "";
    fill(byId("about"), job?.about);
    fill(byId("parameters"), ...main.map(({ element }) => element));
    fill(byId("options"), deadline, ...others.map(({ element }) => element));
    this.#withdrawQuote();
  }

  #order() {
    const job = field("job").value;
    const given = this.#fields.map(({ parameter, value }) => [parameter.name, value()]);
    return {
      name: `${job} ${this.#id.slice(0, 5).toUpperCase()}`,
      job,
      with: Object.fromEntries(given.filter(([, value]) => value !== "")),
      deadline: this.#deadline.value.trim() || undefined,
    };
  }

  #withdrawQuote() {
    this.#version++;
    clearTimeout(this.#expiry);
    byId("offer").hidden = byId("refusal").hidden = true;
    byId("check").hidden = false;
    for (const marked of document.querySelectorAll("[aria-invalid]")) marked.removeAttribute("aria-invalid");
  }

  async #quote() {
    this.#withdrawQuote();
    const version = this.#version;
    try {
      /** @type {Quote} */
      const quote = await call("POST", "quotes", {}, this.#order());
      if (version !== this.#version) return;
      fill(byId("quote"), ...quoteText(quote));
      fill(byId("confirm"), quote.fits ? "Confirm the order" : "Order it anyway");
      byId("check").hidden = true;
      set(byId("offer"), { hidden: false, tabindex: -1 }).focus();
      this.#expiry = setTimeout(() => this.#withdrawQuote(), quoteLife);
    } catch (error) {
      if (version === this.#version) this.#refuse(error);
    }
  }

  async #confirm() {
    const order = this.#order();
    clearTimeout(this.#expiry);
    field("entries").disabled = field("confirm").disabled = true;
    const error = await this.#send(order);
    field("entries").disabled = field("confirm").disabled = false;

    const taken = error instanceof Problem && error.status === 409;
    if (!error || taken) {
      this.#id = randomID();
      this.#ordered();
    }
    if (!error) {
      this.#build();
      notify(`${order.name} is ordered.`);
    } else if (taken) {
      this.#withdrawQuote();
      this.#say(
        "Your order had arrived before you changed it. Cancel that one if you order this in its place.",
      );
    } else if (isFinal(error)) {
      this.#withdrawQuote();
      this.#refuse(error);
    } else {
      this.#say(
        "It is not known whether the order has arrived. Confirm it again: it will not be done twice.",
      );
    }
  }

  /**
   * Sends an order until it is answered, or patience runs out. It returns the last error, if any.
   * @param {object} order
   */
  async #send(order) {
    for (const began = performance.now(); ; await pause(retry)) {
      try {
        await call("PUT", missionPath(`order-${this.#id}`), { by: this.#desk.by }, order);
        return undefined;
      } catch (error) {
        if (isFinal(error) || performance.now() - began > patience) return error;
        this.#say("The order is not confirmed yet. Trying again.");
      }
    }
  }

  /** @param {string} text */
  #say(text) {
    fill(byId("refusal"), text).hidden = false;
  }

  /**
   * Shows why an order is refused, and marks the field that is at fault.
   * @param {unknown} error
   */
  #refuse(error) {
    const fault = error instanceof Problem ? error.faults[0] : undefined;
    this.#say(plain(fault?.message ?? describe(error)));
    for (const control of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-path]"))) {
      if (`body.${control.dataset.path}` !== fault?.location) continue;
      control.closest("details")?.setAttribute("open", "");
      set(control, { "aria-invalid": "true" }).focus();
    }
  }
}
