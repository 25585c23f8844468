// Passes an operator's orders on to Milou, each one once.

import { randomID } from "./api.js";
import { notify } from "./dom.js";
import { ask, describe } from "./source.js";

/** The same order again within this many milliseconds is a slip of the finger. */
const bounce = 400;

/** @type {{text: string, id: string, at: number, state: string, done: Promise<boolean>} | undefined} */
let last;

/** @type {import("./desires.js").SendOrder} */
export function sendOrder(order) {
  const [text, at] = [JSON.stringify(order), performance.now()];
  const same = last?.text === text ? last : undefined;
  if (same && (same.state === "sent" || at - same.at < bounce)) return same.done;

  // An order that seems to have failed may have arrived. Under the same id, it is not done twice.
  const id = same?.state === "failed" ? same.id : randomID();
  const done = ask("order", { ...order, id }, 8000).then(
    ({ message }) => {
      attempt.state = "answered";
      if (message && attempt === last) notify(message); // answers may overtake each other
      return true;
    },
    (error) => {
      attempt.state = "failed";
      notify(describe(error), true);
      return false;
    },
  );
  const attempt = { text, id, at, state: "sent", done };
  last = attempt;
  return done;
}
