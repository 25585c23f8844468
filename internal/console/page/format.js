// Formats times and numbers as the terminal does.

/**
 * What the site's clocks showed at the start, in seconds since they showed 1970; 0 if that is not known.
 * Only the replay of a rolling recording sets it.
 */
export const start = { reading: 0 };

/**
 * Formats a time since the start, as in 1:02:05, or as the time of day if that is known.
 * @param {number} seconds
 */
export function clock(seconds) {
  if (start.reading && Math.abs(seconds) < 1e9) return dateAndTime(seconds).slice(11);
  const whole = Math.max(0, Math.floor(seconds));
  const two = (/** @type {number} */ n) => String(Math.floor(n) % 60).padStart(2, "0");
  return whole < 3600
    ? `${Math.floor(whole / 60)}:${two(whole)}`
    : `${Math.floor(whole / 3600)}:${two(whole / 60)}:${two(whole)}`;
}

/**
 * Formats a time since the start as a date and time, as in 2027-03-26 03:00:00.
 * @param {number} seconds
 */
export const dateAndTime = (seconds) =>
  new Date(1000 * (start.reading + seconds)).toISOString().slice(0, 19).replace("T", " ");

/**
 * Formats a duration, as in 2 min 5 s, with non-breaking spaces.
 * @param {number} seconds
 */
export const span = (seconds) => spaced(seconds).replaceAll(" ", "\u00a0");

/** @param {number} seconds */
function spaced(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 100) return `${whole} s`;
  if (whole >= 7200) return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
  return `${Math.floor(whole / 60)} min` + (whole % 60 ? ` ${whole % 60} s` : "");
}

/**
 * Rounds to two decimal places.
 * @param {number} value
 */
export const rounded = (value) => Math.round(100 * value) / 100;

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Returns a round step, in seconds, that divides a duration into at most the given number of ticks.
 * @param {number} seconds
 * @param {number} ticks
 */
export function tickStep(seconds, ticks) {
  const steps = [5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400];
  return steps.find((step) => step * ticks >= seconds) ?? 21_600 * Math.ceil(seconds / ticks / 21_600);
}
