// Charts satisfaction and adequacy over time, with adequacy's parts and the points of deliberation.

import { byId, field, html, refresh, svg } from "./dom.js";
import { clock, rounded, start, tickStep } from "./format.js";

/** The top and the height of the two strips, in pixels. */
const [upper, lower] = [
  [16, 62],
  [90, 38],
];
const margin = 22;

/** @type {{name: string, strip: number[], past: (s: Sample) => number, now: (r: RobotFrame) => number}[]} */
const lines = [
  { name: "adequacy", strip: upper, past: (s) => s[3], now: (r) => r.adequacy },
  { name: "satisfaction", strip: upper, past: (s) => s[2], now: (r) => r.satisfaction },
  { name: "goodness", strip: lower, past: (s) => s[4], now: (r) => r.goodness },
  { name: "competence", strip: lower, past: (s) => s[5], now: (r) => r.competence },
  { name: "conflict", strip: lower, past: (s) => s[6], now: (r) => r.conflict },
];

export class Degrees {
  #chart = byId("chart");
  #cursor = svg("line", { class: "cursor", y1: 12, y2: 132 });
  #from = 0;
  #perSecond = 1;
  #pick;

  /**
   * @param {(entry: Entry) => void} pick
   * @param {(t: number) => void} seek
   */
  constructor(pick, seek) {
    this.#pick = pick;
    this.#chart.addEventListener("click", (event) =>
      seek(
        this.#from + (event.clientX - this.#chart.getBoundingClientRect().left - margin) / this.#perSecond,
      ),
    );
  }

  /**
   * @param {Past} past
   * @param {Frame} frame
   * @param {number} robot
   * @param {number | undefined} length The recording's length in seconds; undefined for a live run.
   */
  draw(past, frame, robot, length) {
    const values = lines.map((line) => rounded(line.now(frame.robots[robot])));
    refresh(byId("legend"), values, () =>
      lines.flatMap(({ name }, i) => [
        html("dt", { class: name }, name),
        html("dd", { id: name }, values[i].toFixed(2)),
      ]),
    );

    const shown = Number(field("window").value) || Math.max(length ?? Math.ceil(frame.t), 10);
    const last = length === undefined ? Math.ceil(frame.t) : Math.min(length, Math.ceil(frame.t + shown / 2));
    const width = this.#chart.getBoundingClientRect().width;
    this.#from = Math.max(0, last - shown);
    this.#perSecond = (width - margin - 16) / shown;

    const key = [
      this.#from,
      shown,
      width,
      robot,
      past.first_sample + past.samples.length,
      past.entries.at(-1)?.id,
    ];
    refresh(this.#chart, key, () => [
      ...this.#axes(shown, width),
      ...this.#lines(past, robot, shown),
      ...this.#decisions(past, robot, shown),
      this.#cursor,
    ]);
    this.#cursor.setAttribute("transform", `translate(${this.#x(frame.t)})`);
  }

  /** @param {number} t */
  #x(t) {
    return Math.round(margin + (t - this.#from) * this.#perSecond);
  }

  /**
   * @param {number} shown
   * @param {number} width
   */
  #axes(shown, width) {
    const parts = [upper, lower].flatMap(([top, height]) => [
      svg("rect", { class: "strip", x: margin, y: top, width: Math.max(0, width - margin - 16), height }),
      svg("text", { x: margin - 10, y: top + 6 }, "1"),
      svg("text", { x: margin - 10, y: top + height + 2 }, "0"),
    ]);
    const step = tickStep(shown, width / 80);
    for (let t = Math.ceil(this.#from / step) * step; t <= this.#from + shown; t += step) {
      const label = start.reading && step >= 60 ? clock(t).slice(0, 5) : clock(t);
      parts.push(svg("text", { x: this.#x(t), y: 144 }, label));
    }
    return parts;
  }

  /**
   * Each pixel shows the worst of its samples. Satisfaction shows the best, since its peaks are arrivals.
   * @param {Past} past
   * @param {number} robot
   * @param {number} shown
   */
  #lines(past, robot, shown) {
    const samples = past.samples.filter(
      (s) => s[1] === robot && s[0] >= 10 * this.#from && s[0] <= 10 * (this.#from + shown),
    );
    return lines.toReversed().map(({ name, strip: [top, height], past: value }) => {
      const pick = name === "satisfaction" || name === "conflict" ? Math.max : Math.min;
      /** @type {Map<number, number>} */
      const pixels = new Map();
      for (const sample of samples) {
        const x = this.#x(sample[0] / 10);
        pixels.set(x, pick(value(sample), pixels.get(x) ?? value(sample)));
      }
      const points = [...pixels].map(([x, share]) => `${x},${(top + height * (1 - share / 100)).toFixed(1)}`);
      return svg("polyline", { class: name, points: points.join(" ") });
    });
  }

  /**
   * @param {Past} past
   * @param {number} robot
   * @param {number} shown
   */
  #decisions(past, robot, shown) {
    /** @type {Map<number, Entry>} At most one decision for each 6 pixels. */
    const picked = new Map();
    for (const entry of past.entries) {
      const slot = Math.round(this.#x(entry.t) / 6);
      const inView = entry.t >= this.#from && entry.t <= this.#from + shown;
      if (
        entry.kind === "decision" &&
        entry.robot === robot &&
        inView &&
        (entry.outcome !== "keep" || !picked.has(slot))
      ) {
        picked.set(slot, entry);
      }
    }

    return [...picked.values()].map((entry) =>
      svg(
        "path",
        {
          class: entry.outcome === "keep" ? "decision kept" : "decision",
          d: `M${this.#x(entry.t)} 14l-6 -11h12z`,
          click: (event) => {
            event.stopPropagation();
            this.#pick(entry);
          },
        },
        svg("title", {}, entry.title),
      ),
    );
  }
}
