// Lists a place's orders: those in progress, and those that have ended.

import { call, missionPath } from "./api.js";
import { offerCancel } from "./cancel.js";
import { byId, field, html, notify, refresh, set } from "./dom.js";
import { haltOf, outcomeOf, progressOf, stages, timeOf, titleOf } from "./order-words.js";
import { describe } from "./source.js";
import { SteadyList } from "./steady.js";

/** How many orders in progress are shown at first. */
const firstShown = 10;

/** @param {Mission} mission */
const reference = ({ name, ordered_at }) =>
  html("small", {}, ordered_at ? `${name}, ordered at ${timeOf(ordered_at)}` : name);

/** @param {Mission} mission */
function endedRow(mission) {
  const { outcome, why } = outcomeOf(mission);
  const tone = { achieved: "good", cancelled: "quiet" }[mission.status] ?? "bad";
  const text = html("p", {}, html("b", { class: tone }, outcome), " ", why);
  return html("li", {}, html("div", {}, html("h3", {}, titleOf(mission)), text, reference(mission)));
}

export class OrderLists {
  /** @type {Map<string, {row: HTMLElement, text: HTMLElement, bar: HTMLElement}>} */
  #rows = new Map();
  #list = new SteadyList(byId("pending"));
  #none = html("li", { class: "quiet" }, "Nothing is on order for this place.");
  #shown = firstShown;
  #desk;
  #feed;

  /**
   * @param {OrderDesk} desk
   * @param {import("./order-feed.js").Feed} feed
   */
  constructor(desk, feed) {
    this.#desk = desk;
    this.#feed = feed;
    set(byId("search"), { input: () => feed.search(field("search").value) });
    set(byId("older"), { click: () => feed.showOlder() });
    byId("all").addEventListener("click", () => {
      this.#shown *= 2;
      this.show();
    });
  }

  show() {
    const { team, ended, hasOlder } = this.#feed;
    const halt = haltOf(team.robots, team.mode);
    refresh(set(byId("halted"), { hidden: !halt }), halt, () => [halt]);
    this.#showPending();

    const none = field("search").value ? "No ended order matches." : "No order has ended yet.";
    refresh(byId("ended"), [ended, none], () =>
      ended.length ? ended.map(endedRow) : [html("li", { class: "quiet" }, none)],
    );
    byId("older").hidden = !hasOlder;
  }

  /** The orders that are furthest along come first, then the newest from this page, and then the soonest. */
  #showPending() {
    const { pending, team } = this.#feed;
    const all = pending.map((mission) => ({
      mission,
      progress: progressOf(mission, team, this.#desk.place),
    }));
    const rank = (/** @type {Mission} */ { ordered_by, expected_at = "" }) =>
      ordered_by === this.#desk.orderer ? 0 : Date.parse(expected_at) || Number.MAX_VALUE;
    all.sort((a, b) => b.progress.stage - a.progress.stage || rank(a.mission) - rank(b.mission));

    const rows = new Map();
    for (const { mission, progress } of all.slice(0, this.#shown)) {
      const { stage, doing, forecast, problem } = progress;
      const parts = this.#rows.get(mission.id) ?? this.#row(mission);
      rows.set(mission.id, parts);
      refresh(parts.text, progress, () => [
        [doing, forecast, ""].filter((words) => words !== undefined).join(" "),
        problem && html("b", { class: "bad" }, problem),
      ]);
      refresh(parts.bar, stage, () =>
        stages.map((name, i) =>
          html("li", { class: i <= stage && "reached", "aria-current": i === stage && "step" }, name),
        ),
      );
    }
    this.#rows = rows;
    this.#list.show(rows.size ? [...rows.values()].map(({ row }) => row) : [this.#none]);
    refresh(byId("count"), all.length, () => [all.length ? `In progress (${all.length})` : "In progress"]);
    byId("all").hidden = all.length <= this.#shown;
  }

  /** @param {Mission} mission */
  #row(mission) {
    const [text, bar] = [html("p"), html("ol", { class: "stages", "aria-label": "Progress" })];
    const row = html(
      "li",
      {},
      html("div", {}, html("h3", {}, titleOf(mission)), text, reference(mission)),
      bar,
    );
    if (this.#desk.mayOrder) {
      const question = () =>
        this.#feed.pending.find(({ id }) => id === mission.id)?.load
          ? "Cancel this order? The robot still hands over what it carries."
          : "Cancel this order?";
      const { button, warning } = offerCancel(mission, () => this.#cancel(mission), question);
      bar.before(button);
      bar.after(warning);
    }
    return { row, text, bar };
  }

  /** @param {Mission} mission */
  async #cancel({ id, name }) {
    try {
      await call("DELETE", missionPath(id), { by: this.#desk.by });
      notify(`${name} is cancelled.`);
    } catch (error) {
      notify(`${name} may not be cancelled: ${describe(error)}.`, true);
    }
    this.#feed.refresh();
  }
}
