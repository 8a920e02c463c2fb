// What the server and this browser have each checked, and the files with which anyone can.

import { get, open } from "../api/client.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { count, spelledOut } from "../ui/words.js";

const serverCheck = ({ name, ok, detail }) =>
  h("li", h("b", spelledOut(name), ok ? ": " : " failed: "), detail);

const browserCheck = ({ ok, text }) =>
  h("li", { is: { passed: ok } }, ok !== null && icon(ok ? "check" : "close"), text);

function downloads(id, own, query = "?proof=true") {
  const link = (href, download, label) =>
    h("a.button", { href, download }, icon("download"), label);
  const receipt = own.find((check) => check.receipt)?.receipt;
  return [
    link(`/v1/games/${id}/export${query}`, `${id}.json`, "Download the export"),
    receipt &&
      link(
        `data:text/plain;charset=utf-8,${encodeURIComponent(receipt)}`,
        `${id}.receipt`,
        "Download your receipt",
      ),
  ];
}

/** `own` are the browser's checks, which take a moment. */
export const isSound = (audit, own) => audit.valid && own.every(({ ok }) => ok !== false);

export function auditPanel(id, { checks }, own) {
  return panel(
    "Audit",
    h(
      "div.audit",
      h("h3", "Checked by this browser"),
      h("ul", own.length ? own.map(browserCheck) : h("li", "Checking…")),
      h("h3", "Checked by the server"),
      h(
        "details",
        h("summary", icon("check"), `All ${count(checks.length, "check")} passed`),
        h("ul", checks.map(serverCheck)),
      ),
    ),
    h(
      "p.aside",
      "That the deals were fair and the moves legal is the server’s word, and this page comes from the server too. To trust neither, run ",
      h("code", "tailcut verify --key"),
      " on the export.",
    ),
    downloads(id, own),
  );
}

const failure = (...content) =>
  h(
    "div.page.narrow",
    h(
      "section.panel.failed.audit",
      { "aria-label": "Audit" },
      h("h1", "This game fails its audit"),
      h(
        "p",
        "Its record has been damaged or changed, so neither its moves nor its result can be trusted.",
      ),
      content,
    ),
  );

const failed = (checks) => checks.filter(({ ok }) => ok === false);

export const failedAudit = (id, { checks }, own) =>
  failure(
    h("ul", failed(own).map(browserCheck), failed(checks).map(serverCheck)),
    downloads(id, own),
  );

/** The page of a game that the server cannot even replay. */
export async function damagedGame({ id, signal, show }) {
  const { checks } = await get(`/games/${id}/audit`, {}, signal);
  const exported = await open("HEAD", `/games/${id}/export`, { signal }).then(Boolean, () => false);
  show(
    "A damaged game",
    failure(
      h("ul", failed(checks).map(serverCheck)),
      exported
        ? downloads(id, [], "")
        : h("p.aside", "It can be downloaded once the operator has ended it."),
    ),
  );
}
