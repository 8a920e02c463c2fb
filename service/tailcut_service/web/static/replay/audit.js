// The verifier's report, and the file with which anyone can check it.

import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { count, spelledOut } from "../ui/words.js";

export function auditPanel(id, { valid, checks }) {
  const check = ({ name, ok, detail }) =>
    h("li", h("b", spelledOut(name), ok ? ": " : " failed: "), detail);
  const outcome = valid
    ? `All ${count(checks.length, "check")} passed`
    : "This game fails its audit";
  return panel(
    "Audit",
    h(
      "details.audit",
      { open: !valid, is: { valid } },
      h("summary", icon(valid ? "check" : "close"), outcome),
      h("ul", checks.map(check)),
    ),
    h(
      "p.aside",
      "That is the server’s word. To check it yourself, run ",
      h("code", "tailcut verify"),
      " on the export.",
    ),
    h(
      "a.button",
      { href: `/v1/games/${id}/export`, download: `${id}.json` },
      icon("download"),
      "Download the export",
    ),
  );
}
