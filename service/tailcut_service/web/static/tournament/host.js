// What only a tournament's host is offered.

import { aboutName } from "../player/sign-in.js";
import { field, toggle } from "../ui/controls.js";
import { askFirst, confirmed, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/toasts.js";
import { count } from "../ui/words.js";
import { having, isOver } from "./wording.js";

export function hostPanel({ tournament, act }) {
  if (isOver(tournament)) return null;
  const { status, entrant_count, seats, round, awaits_host } = tournament;
  const lacking = seats - entrant_count;
  const consequence = "No more rounds are played. The standings stay as they are.";
  const start = attempt(async () => {
    const closing = `Entries close, with ${count(entrant_count, "player")}.`;
    if (awaits_host || (await confirmed("Start the tournament?", closing, "Start"))) {
      await act("start");
    }
  });
  let words = `Round ${round} is under way.`;
  if (awaits_host) words = `Round ${round} is over.`;
  if (status === "open") {
    words = lacking > 0 ? `A table needs ${count(lacking, "more player")}.` : "Start when all are in.";
  }
  return h(
    "section.panel.own-place",
    { "aria-label": "Host" },
    h("p", h("strong", "You are the host. "), words),
    h(
      "div.buttons",
      askFirst("Call it off", "Call this tournament off?", consequence, () => act("cancel")),
      (status === "open" || awaits_host) &&
        h("button.primary", { onclick: start, disabled: lacking > 0 && !round }, `Start round ${round + 1}`),
    ),
  );
}

export function entrantTools(scene, { player, status }) {
  const { tournament, names, act } = scene;
  if (isOver(tournament)) return null;
  const hasPlace = tournament.status === "playing" && !["standby", "replaced"].includes(status);
  const consequence = "They get no more tables, and cannot enter again.";
  return [
    hasPlace && replaceButton(scene, player),
    ["entered", "standby"].includes(status) &&
      askFirst("Remove", `Remove ${names.text(player)}?`, consequence, () =>
        act("remove", { player }),
      ),
  ];
}

export function replaceButton({ tournament, names, act }, player) {
  const standby = having(tournament, "standby");
  const ask = () =>
    openDialog(`Replace ${names.text(player)}`, ({ close }) => {
      const choice = ({ player: substitute }) => {
        const onclick = attempt(() => act("substitute", { player, substitute }).then(close));
        return h("button", { onclick }, "Seat ", names.name(substitute));
      };
      const advice = standby.length
        ? "The substitute takes this place for the rest of the tournament."
        : "Nobody is on standby. Have the substitute open this page and press “Offer to stand in”.";
      return [h("p", advice), h("div.buttons", standby.map(choice))];
    });
  return h("button.quiet", { onclick: attempt(ask) }, "Replace");
}

export function gameTools({ tournament, act }, game) {
  const consequence = "Bots play for those who are absent, until they come.";
  const startNow = () => act("start-table", { game: game.id });
  return [
    game.status === "waiting" && askFirst("Start now", "Start now?", consequence, startNow),
    game.status !== "void" &&
      tournament.status !== "cancelled" &&
      h("button.quiet", { onclick: attempt(() => askToVoid(act, game)) }, "Void"),
  ];
}

function askToVoid(act, game) {
  let replay = false;
  return openDialog(`Void the game at table ${game.table}?`, ({ close }) => {
    const onsubmit = attempt(async ({ target: form }) => {
      await act("void", { game: game.id, reason: form.reason.value, replay }).catch(aboutName);
      close();
    });
    return h(
      "form.stack",
      { onsubmit },
      h("p", "It will not count in the standings. This cannot be undone."),
      h(
        "label.stacked",
        "Reason, which everybody can read",
        h("input", { name: "reason", required: true, maxlength: 200, dir: "auto" }),
      ),
      field(
        "Play it again",
        "The same players get a new table, once they are free.",
        toggle(replay, (isOn) => (replay = isOn)),
      ),
      h("div.buttons", h("button.danger", "Void the game")),
    );
  });
}
