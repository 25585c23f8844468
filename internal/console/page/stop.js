// Sends the emergency stop until it is latched, and says loudly while it is not.

import { byId, notify, refresh, set } from "./dom.js";
import { sentence } from "./format.js";
import { ask, describe } from "./source.js";

/** In milliseconds: the time between two attempts, the life of one, and the silence that raises the alarm. */
const [period, timeout, patience] = [250, 4000, 1000];

/** Attempts overlap, since one may hang. They leave some of a browser's six connections free. */
const maxAttempts = 3;

export class Stop {
  /** @type {{timer: number, since: number, attempts: number, trouble: string} | undefined} */
  #wanted;

  /** Whether the stop has been pressed, and is not yet known to be latched. */
  get pending() {
    return this.#wanted !== undefined;
  }

  press() {
    const repeat = () => setInterval(() => this.#attempt(), period);
    this.#wanted ??= { timer: repeat(), since: performance.now(), attempts: 0, trouble: "" };
    this.#attempt();
  }

  /** Ends the attempts. */
  settle() {
    clearInterval(this.#wanted?.timer);
    this.#wanted = undefined;
    this.#show();
  }

  async #attempt() {
    const wanted = this.#wanted;
    this.#show();
    if (!wanted || wanted.attempts >= maxAttempts) return;
    wanted.attempts++;
    try {
      const { message } = await ask("order", { do: "stop" }, timeout);
      if (wanted !== this.#wanted) return;
      this.settle();
      notify(message);
    } catch (error) {
      wanted.trouble = describe(error);
      this.#show();
    } finally {
      wanted.attempts--;
    }
  }

  #show() {
    const wanted = this.#wanted;
    const late = wanted && performance.now() - wanted.since > patience;
    const why = wanted?.trouble || (late ? "Milou has not answered" : "");
    refresh(set(byId("unlatched"), { hidden: !why }), why, () => [
      why && `NOT STOPPED. Use the robot's own switch. ${sentence(why)}. This page keeps trying.`,
    ]);
  }
}
