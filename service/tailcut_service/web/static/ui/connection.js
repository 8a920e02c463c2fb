// The warning that what is on show may be out of date.

import { h, render } from "./dom.js";

const cutOff = new Set();

/** The warning shows while any `reader` is cut off. */
export function markConnected(reader, connected) {
  if (connected) cutOff.delete(reader);
  else cutOff.add(reader);
  const warning = h("p", "Connection lost, so this may be out of date. Reconnecting…");
  render(document.getElementById("connection"), cutOff.size > 0 && warning);
}
