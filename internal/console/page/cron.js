// Turns a calendar in cron's five fields into times of day and days of the week, and back.

/** @typedef {{times: string[], days: number[]}} Weekly Times are as in 08:00, and Monday is day 0. */

export const dayNames = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/** A calendar with more times of day than this is shown as it is written. */
const maxTimes = 24;

/** @param {number[]} numbers */
const sorted = (numbers) => [...new Set(numbers)].sort((a, b) => a - b);

/** @type {(first: number, last: number) => number[]} */
const range = (first, last) => Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);

/** @type {(hour: number, minute: number) => string} */
const timeOf = (hour, minute) => [hour, minute].map((n) => String(n).padStart(2, "0")).join(":");

/**
 * Returns the numbers of a field, or nothing if it is more than a star or a list of numbers and ranges.
 * @param {string} field
 * @param {number} most
 */
function numbersOf(field, most) {
  if (field === "*") return range(0, most);
  if (!/^\d{1,2}(-\d{1,2})?(,\d{1,2}(-\d{1,2})?)*$/.test(field)) return undefined;
  return sorted(
    field.split(",").flatMap((item) => {
      const [first, last = first] = item.split("-").map(Number);
      return range(first, last);
    }),
  );
}

/**
 * Returns a calendar's times and days, or nothing if it says more than those can.
 * @param {string} calendar
 * @returns {Weekly | undefined}
 */
export function readCron(calendar) {
  const [minute, hour, day, month, weekday] = calendar
    .toLowerCase()
    .replaceAll(", ", ",")
    .trim()
    .split(/\s+/);
  if (day !== "*" || month !== "*" || !weekday) return undefined;

  // Sunday is 0, and also 7, as it must be at the end of a range.
  const numbered = weekday
    .replaceAll("-sun", "-7")
    .replace(/[a-z]+/g, (name) => String((dayNames.findIndex((d) => d.toLowerCase() === name) + 1) % 7));
  const [minutes, hours, days] = [numbersOf(minute, 59), numbersOf(hour, 23), numbersOf(numbered, 6)];
  if (!minutes || !hours || !days || minutes.length * hours.length > maxTimes) return undefined;
  return {
    times: hours.flatMap((h) => minutes.map((m) => timeOf(h, m))),
    days: sorted(days.map((d) => (d + 6) % 7)),
  };
}

/**
 * Returns the calendar of some typed times and some days. An error says what to mend.
 * @param {string} typed As in "8, 12:00, 6 pm".
 * @param {number[]} days
 */
export function writeCron(typed, days) {
  const spaced = typed.toLowerCase().replace(/\s*([ap])\.?m\b\.?/g, "$1m");
  if (/^\d\d?,\d\d$/.test(spaced.trim())) throw new Error("Write one time as in 8:15, or two as in 8, 15.");
  const words = spaced.split(/[\s,;]+/).filter((word) => word && word !== "and");
  const times = sorted(words.map(minutesOf));
  if (times.length === 0) throw new Error("Give the times of day, as in 08:00, 12:00.");
  if (days.length === 0) throw new Error("Choose at least one day.");

  const [hours, minutes] = [sorted(times.map((t) => Math.floor(t / 60))), sorted(times.map((t) => t % 60))];
  if (hours.length * minutes.length !== times.length) {
    throw new Error(
      "A calendar has the same minutes past each of its hours. Add rounds for the other times.",
    );
  }
  const weekdays = days.length === 7 ? "*" : sorted(days).map((d) => dayNames[d].toLowerCase());
  return `${minutes} ${hours} * * ${weekdays}`;
}

/**
 * Returns the minutes since midnight of a time such as 8, 8:30, 0830, 8h30 or 6pm.
 * @param {string} word
 */
function minutesOf(word) {
  const [, h, m = "0", half] = word.match(/^(\d{1,2})(?:[:.h]?(\d\d)|h)?([ap]m)?$/) ?? [];
  const [hour, minute] = [Number(h), Number(m)];
  if (!(half ? hour >= 1 && hour <= 12 : hour < 24) || minute > 59) {
    throw new Error(`“${word}” is no time of day. Write it as in 08:30.`);
  }
  return 60 * (half ? (hour % 12) + (half === "pm" ? 12 : 0) : hour) + minute;
}

/**
 * Says when a calendar's rounds are, as in "at 08:00 and 12:00, Mon to Fri".
 * @param {string} calendar
 */
export function describeCron(calendar) {
  const weekly = readCron(calendar);
  if (!weekly) return `by the calendar “${calendar}”`;
  const { times, days } = weekly;
  const list = new Intl.ListFormat("en-GB");
  const [first, last] = [days[0], days[days.length - 1]];
  const unbroken = days.length > 2 && last - first === days.length - 1;
  const some = unbroken
    ? `${dayNames[first]} to ${dayNames[last]}`
    : list.format(days.map((d) => dayNames[d]));
  return `at ${list.format(times)}, ${days.length === 7 ? "daily" : some}`;
}
