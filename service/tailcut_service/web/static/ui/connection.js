// The warning that what is on show may be out of date.

import { h, render } from "./dom.js";

const LOST = "Connection lost, so this may be out of date. Reconnecting…";
const cutOff = new Map();

/** The warning shows while any `reader` is cut off, in that reader's `words`. */
export function markConnected(reader, connected, words = LOST) {
  if (connected) cutOff.delete(reader);
  else cutOff.set(reader, words);
  const [warning] = cutOff.values();
  render(document.getElementById("connection"), warning && h("p", warning));
}
