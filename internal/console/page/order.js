// Starts the Order view: the page of one place, or the list of the places.

import { call, isFinal, listAll } from "./api.js";
import { byId, fill, html, stale } from "./dom.js";
import { sentence } from "./format.js";
import { Feed } from "./order-feed.js";
import { OrderForm } from "./order-form.js";
import { OrderLists } from "./order-lists.js";
import { showPrompts } from "./order-prompts.js";
import { describe, pause } from "./source.js";
import { guardClicks } from "./steady.js";

/** The time between two attempts to open the page, in milliseconds. */
const retry = 1000;

/** @returns {Promise<[{name: string, role: string}, {name: string}[], OfferedJob[]]>} */
async function open() {
  for (; ; await pause(retry)) {
    try {
      return await Promise.all([call("GET", "caller"), listAll("places"), listAll("jobs")]);
    } catch (error) {
      stale(`${sentence(describe(error))}. Trying again.`);
      if (isFinal(error)) await pause(10 * retry);
    }
  }
}

/**
 * @param {string[]} places
 * @param {string | null} unknown A place that the link names, and the site lacks.
 */
function offerPlaces(places, unknown) {
  const link = (/** @type {string} */ place) =>
    html("li", {}, html("a", { href: `order?${new URLSearchParams({ place })}` }, place));
  fill(byId("places"), ...places.map(link));
  fill(byId("unknown"), `There is no place called “${unknown}”.`).hidden = !unknown;
  byId("choose").hidden = false;
}

const address = new URL(location.href);
address.searchParams.delete("token"); // it is a cookie by now
history.replaceState(null, "", address);

const [caller, sitePlaces, jobs] = await open();
const places = sitePlaces.map(({ name }) => name).sort(new Intl.Collator("en", { numeric: true }).compare);
const place = address.searchParams.get("place");
stale("");

if (place === null || !places.includes(place)) {
  offerPlaces(places, place);
} else {
  // The API records the place as the person who orders and answers, in at most 60 letters.
  const by = [...place].slice(0, 60).join("").trim().split(/\s+/).join(" ");
  const desk = { place, by, orderer: `${by} (${caller.name})`, mayOrder: caller.role !== "watch" };

  const feed = new Feed(desk);
  const lists = new OrderLists(desk, feed);
  const form = new OrderForm(desk, () => feed.refresh());
  form.offer(jobs, places);
  feed.onSite = (jobs, places) => form.offer(jobs, places);
  feed.onChange = () => {
    lists.show();
    showPrompts(desk, feed.prompts, () => feed.refresh());
  };

  // What is scrolled into view must clear the header, which grows with a prompt.
  new ResizeObserver(([{ contentRect }]) => {
    document.documentElement.style.scrollPaddingTop = `${contentRect.height + 8}px`;
  }).observe(byId("header"));

  guardClicks();
  fill(byId("title"), place);
  byId("desk").hidden = byId("elsewhere").hidden = false;
  await feed.follow();
}
