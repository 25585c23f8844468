// Calls version 1 of the HTTP API.

import { Refusal } from "./source.js";

/** How long an answer is usually waited for, in milliseconds. */
const usualTimeout = 8000;

/** The most items that the API gives at once. */
export const maxPage = 1000;

/** A refusal by the API. */
export class Problem extends Refusal {
  /**
   * @param {number} status
   * @param {{detail?: string, errors?: {message: string, location?: string}[]}} body
   */
  constructor(status, { detail, errors }) {
    super(detail ?? `the server answers with status ${status}`);
    this.status = status;
    this.faults = errors ?? [];
  }
}

/**
 * Reports whether a request was refused for good. After any other error, it may have been carried out.
 * @param {unknown} error
 */
export const isFinal = (error) =>
  error instanceof Problem && error.status < 500 && ![408, 429].includes(error.status);

/**
 * @param {string} method
 * @param {string} path
 * @param {Record<string, string | number>} query Empty values are left out.
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, query = {}, body, timeout = usualTimeout) {
  const given = Object.entries(query).flatMap(([key, value]) => (value === "" ? [] : [[key, `${value}`]]));
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(given)}`, {
    method,
    signal: AbortSignal.timeout(timeout),
    ...(body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }),
  });
  if (response.ok) return response.json();
  throw new Problem(response.status, await response.json().catch(() => ({})));
}

/**
 * Returns every item of a list.
 * @param {string} path
 * @param {Record<string, string>} query
 * @returns {Promise<any[]>}
 */
export async function listAll(path, query = {}) {
  const items = [];
  let cursor = "";
  do {
    const page = await call("GET", path, { ...query, limit: maxPage, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** @param {string} id */
export const missionPath = (id) => `missions/${encodeURIComponent(id)}`;

/** Returns 20 random hexadecimal digits. crypto.randomUUID is missing from pages that come by plain HTTP. */
export const randomID = () =>
  [...crypto.getRandomValues(new Uint8Array(10))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
