// A QR code, from the rows that the API gives.

import { h } from "./dom.js";

const MARGIN = 4;

export function qrCode(rows) {
  const squares = rows.flatMap((row, y) =>
    [...row].map((dark, x) => (dark === "1" ? `M${x} ${y}h1v1h-1z` : "")),
  );
  const size = rows.length + 2 * MARGIN;
  return h(
    "svg.qr",
    { viewBox: `${-MARGIN} ${-MARGIN} ${size} ${size}`, role: "img", "aria-label": "QR code" },
    h("path", { d: squares.join("") }),
  );
}
