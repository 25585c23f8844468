// Keeps one place's orders and prompts up to date. It polls the history of events and holds no stream open,
// since a few streams would use up a browser's connections, and hold up a Stop in another tab.

import { call, listAll, maxPage } from "./api.js";
import { stale } from "./dom.js";
import { sentence } from "./format.js";
import { describe } from "./source.js";

/** The time between two polls, in milliseconds. */
const period = 1000;

/** Forecasts drift with no event, so the pending orders are read again after this many milliseconds. */
const forecastLife = 5000;

/** How many ended orders are added to the list at a time. */
const endedStep = 10;

/** @param {string} [time] */
const instant = (time) => Date.parse(time ?? "") || 0;

/** @param {Mission[]} missions */
const distinct = (missions) => [...new Map(missions.map((mission) => [mission.id, mission])).values()];

export class Feed {
  /** @type {Mission[]} The last to be ordered first. */
  pending = [];

  /** @type {Mission[]} Those that match the search, the last to end first. */
  ended = [];
  hasOlder = false;

  /** @type {OpenPrompt[]} */
  prompts = [];

  /** @type {Team} */
  team = { mode: "work", robots: [] };

  onChange = () => {};

  /** @type {(jobs: OfferedJob[], places: string[]) => void} Called when the site may have changed. */
  onSite = () => {};

  /** @type {Mission[]} The last to have ended while the page was open, however long ago they were ordered. */
  #justEnded = [];

  #desk;
  #search = "";
  #limit = endedStep;

  /** @type {number | undefined} The number of the last event that has been seen. */
  #cursor;

  /** What must be read again. */
  #outdated = new Set(["pending", "ended"]);
  #pendingAt = 0;
  #hurried = false;
  #wake = () => {};

  /** @param {OrderDesk} desk */
  constructor(desk) {
    this.#desk = desk;
    document.addEventListener("visibilitychange", () => this.refresh());
  }

  /** Polls at once. */
  refresh() {
    this.#hurried = true;
    this.#wake();
  }

  /** @param {string} words */
  search(words) {
    [this.#search, this.#limit] = [words, endedStep];
    this.#outdated.add("ended");
    this.refresh();
  }

  showOlder() {
    this.#limit += Math.max(endedStep, this.#limit);
    this.#outdated.add("ended");
    this.refresh();
  }

  async follow() {
    for (;;) {
      this.#hurried = false;
      try {
        await this.#poll();
        stale("");
      } catch (error) {
        stale(`${sentence(describe(error))}. What is shown may be out of date. Trying again.`);
        this.#outdated = new Set(["pending", "ended", "site"]); // another run may answer next
      }
      this.onChange();
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        setTimeout(resolve, this.#hurried ? 0 : period);
      });
    }
  }

  async #poll() {
    const robots = await call("GET", "robots", { limit: maxPage });
    this.#cursor ??= robots.last_event;
    await this.#readEvents();
    this.team = { robots: robots.items, mode: (await call("GET", "mode")).mode };
    this.prompts = await listAll("prompts", { place: this.#desk.place });

    if (this.#outdated.delete("pending") || performance.now() - this.#pendingAt > forecastLife) {
      this.pending = await this.#list((whose) => listAll("missions", { status: "pending", ...whose }));
      this.#pendingAt = performance.now();
    }
    if (this.#outdated.delete("ended")) await this.#readEnded();
    if (this.#outdated.delete("site")) {
      const places = (await listAll("places")).map(({ name }) => name);
      this.onSite(await listAll("jobs"), places);
    }
  }

  /** Reads on from the last event, and notes what the new ones have outdated. */
  async #readEvents() {
    const type = "mission,prompt,load,site,service";
    for (let more = true; more;) {
      const page = await call("GET", "history", { type, cursor: this.#cursor ?? 0, limit: maxPage });
      for (const { type, mission } of page.items) {
        if (/^(snapshot|service)/.test(type)) this.#justEnded = [];
        if (/^(snapshot|site|service)/.test(type)) this.#outdated.add("site").add("pending").add("ended");
        if (!mission || !this.#concerns(mission)) continue;
        this.#outdated.add("pending");
        this.#justEnded = this.#justEnded.filter(({ id }) => id !== mission.id).slice(-endedStep);
        if (type === "mission.ended") this.#justEnded.push(mission);
        if (type === "mission.ended" || this.ended.some(({ id }) => id === mission.id)) {
          this.#outdated.add("ended");
        }
      }
      [this.#cursor, more] = [page.last_event, Boolean(page.next)];
    }
  }

  /** @param {Mission} mission */
  #concerns({ places, ordered_by }) {
    return places?.includes(this.#desk.place) || ordered_by === this.#desk.orderer;
  }

  async #readEnded() {
    const [search, limit] = [this.#search, this.#limit];
    const found = await this.#list(async (whose) => {
      const items = [];
      let cursor = "";
      do {
        const query = { status: "ended", search, cursor, limit: Math.min(limit + 1, maxPage), ...whose };
        const page = await call("GET", "missions", query);
        items.push(...page.items);
        cursor = page.next;
      } while (cursor && items.length <= limit);
      return items;
    });
    const shown = distinct([...found.slice(0, limit), ...(search ? [] : this.#justEnded)]);
    this.ended = shown.sort((a, b) => instant(b.ended_at) - instant(a.ended_at));
    this.hasOlder = found.length > limit;
  }

  /**
   * Returns the orders that name this place, and those that were given here.
   * @param {(whose: Record<string, string>) => Promise<Mission[]>} read
   */
  async #list(read) {
    const both = [
      ...(await read({ place: this.#desk.place })),
      ...(await read({ ordered_by: this.#desk.orderer })),
    ];
    return distinct(both).sort((a, b) => instant(b.ordered_at) - instant(a.ordered_at));
  }
}
