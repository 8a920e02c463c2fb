// The time that is left for a turn.

import { serverNow } from "../api/client.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { duration } from "../ui/words.js";

const HURRY_SECONDS = 10;
const HOUR_SECONDS = 3600;

/** A practice game shows no clock until the last hour, so that nothing hurries a learner. */
export function clock({ deadline, practice }) {
  const left = Math.floor((Date.parse(deadline) - serverNow()) / 1000);
  if (practice && left >= HOUR_SECONDS) return null;
  const digits = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  // After an outage the server allows some time past the deadline.
  const shown = left < 0 ? "Extra time" : left < HOUR_SECONDS ? digits : duration(left);
  return h(
    "span.clock",
    { role: "timer", title: "Time until a bot moves", is: { hurry: left <= HURRY_SECONDS } },
    icon("clock"),
    shown,
  );
}
