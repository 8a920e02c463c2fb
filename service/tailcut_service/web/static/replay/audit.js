// What the server and this browser have each checked, and the files with which anyone can.

import { get, request } from "../api/client.js";
import { recordFor } from "../proof/record.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { count, spelledOut } from "../ui/words.js";

const FAILURES = {
  records: "A record is missing or malformed",
  commitment: "The seed is not the one that the server committed to",
  chain: "A record was changed after it was made",
  shuffles: "Cards were dealt or drawn that the seed does not give",
  actions: "A move was made that the rules do not allow",
  automatic_events: "A trick, a score or the result is wrong",
  bot_entropy: "A bot had a say in the shuffles",
  time_outs: "A player was timed out too early",
};

const serverCheck = ({ name, ok, detail }) =>
  h("li", h("b", spelledOut(name), ok ? ": " : " failed: "), detail);

const browserCheck = ({ ok, doubt, text }) =>
  h("li", { is: { passed: ok, doubt } }, ok !== null && icon(ok ? "check" : "close"), text);

const asFile = (text) => `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`;

/** The files to save, each with its `flag` of `tailcut verify`. */
function filesOf(id, { checks }, query = "?proof=true") {
  const receipt = checks.find((check) => check.receipt)?.receipt;
  const record = recordFor(id);
  return [
    { what: "the export", name: `${id}.json`, href: `/v1/games/${id}/export${query}` },
    receipt && {
      what: "your receipt",
      name: `${id}.receipt`,
      href: asFile(receipt),
      flag: "--receipt",
    },
    record && {
      what: "your record",
      name: `${id}.record.json`,
      href: asFile(JSON.stringify(record)),
      flag: "--record",
    },
  ].filter(Boolean);
}

// A key's name is the operator's text. Single quotes hold in both sh and PowerShell.
const quoted = (word) => (/^[\w.+/:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function commandAndFiles(files, key) {
  // An id may begin with a hyphen.
  const words = files.flatMap(({ flag, name }) => [flag, name.replace(/^-/, "./-")]);
  const command = ["tailcut", "verify", ...words, key && "--key", key].filter(Boolean);
  return [
    h("code.command", command.map(quoted).join(" ")),
    h(
      "div.downloads",
      files.map(({ what, name, href }) =>
        h("a.button", { href, download: name }, icon("download"), `Download ${what}`),
      ),
    ),
  ];
}

/** `own` is the browser's check, which takes a moment. */
export const isSound = (audit, own) => audit.valid && own.checks.every(({ ok }) => ok !== false);

/** `unread` is what to show if the browser could not fetch what it checks. */
export function auditPanel(id, { checks }, own, unread) {
  return panel(
    "Audit",
    h(
      "div.audit",
      h("h3", "Checked by this browser"),
      unread ?? h("ul", own.checks.length ? own.checks.map(browserCheck) : h("li", "Checking…")),
      h("h3", "Checked by the server"),
      h(
        "details",
        h("summary", icon("check"), `All ${count(checks.length, "check")} passed`),
        h("ul", checks.map(serverCheck)),
      ),
    ),
    h(
      "p.aside",
      "That the deals were fair and the moves legal is the server’s word, and this page comes from the server too. To trust neither, download the files and run this in their folder:",
    ),
    (unread || own.checks.length > 0) && commandAndFiles(filesOf(id, own), own.key),
  );
}

const failed = (checks) => checks.filter(({ ok, doubt }) => ok === false || doubt);

function inWords({ name, version }) {
  const what = FAILURES[name] ?? `The check “${name}” failed`;
  return { ok: false, text: version ? `${what}, at record ${version}.` : `${what}.` };
}

const failure = (ownChecks, serverChecks, ...content) =>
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
      h("ul", [...failed(serverChecks).map(inWords), ...failed(ownChecks)].map(browserCheck)),
      failed(serverChecks).length > 0 &&
        h(
          "details",
          h("summary", "The server’s details"),
          h("ul", failed(serverChecks).map(serverCheck)),
        ),
      content,
    ),
  );

const checkYourself = h("p.aside", "To check it yourself, download the files and run:");

export const failedAudit = (id, { checks }, own) =>
  failure(own.checks, checks, checkYourself, commandAndFiles(filesOf(id, own), own.key));

/** The page of a game that the server cannot even replay. */
export async function damagedGame({ id, signal, show }) {
  const { checks } = await get(`/games/${id}/audit`, {}, signal);
  const exported = await request("HEAD", `/games/${id}/export`, { signal, as: "text" }).then(
    () => true,
    (problem) => (problem.status === 409 ? false : Promise.reject(problem)),
  );
  show(
    "A damaged game",
    failure(
      [],
      checks,
      exported
        ? [checkYourself, commandAndFiles(filesOf(id, { checks: [] }, ""))]
        : h("p.aside", "It can be downloaded once the operator has ended it."),
    ),
  );
}
