// The verifier's report, and the file with which anyone can check it.

import { get, open } from "../api/client.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { count, spelledOut } from "../ui/words.js";

const check = ({ name, ok, detail }) =>
  h("li", h("b", spelledOut(name), ok ? ": " : " failed: "), detail);

const download = (id) =>
  h(
    "a.button",
    { href: `/v1/games/${id}/export`, download: `${id}.json` },
    icon("download"),
    "Download the export",
  );

export function auditPanel(id, { checks }) {
  return panel(
    "Audit",
    h(
      "details.audit",
      h("summary", icon("check"), `All ${count(checks.length, "check")} passed`),
      h("ul", checks.map(check)),
    ),
    h(
      "p.aside",
      "That is the server’s word. To check it yourself, run ",
      h("code", "tailcut verify"),
      " on the export.",
    ),
    download(id),
  );
}

export const failedAudit = (id, { checks }, exported = true) =>
  h(
    "section.panel.failed.audit",
    { "aria-label": "Audit" },
    h("h1", "This game fails its audit"),
    h(
      "p",
      "Its record has been damaged or changed, so neither its moves nor its result can be trusted.",
    ),
    h("ul", checks.filter(({ ok }) => !ok).map(check)),
    exported ? download(id) : h("p.aside", "It can be downloaded once the operator has ended it."),
  );

/** The page of a game that the server cannot even replay. */
export async function damagedGame({ id, signal, show }) {
  const audit = await get(`/games/${id}/audit`, {}, signal);
  const exported = await open("HEAD", `/games/${id}/export`, { signal }).then(Boolean, () => false);
  show("A damaged game", h("div.page.narrow", failedAudit(id, audit, exported)));
}
