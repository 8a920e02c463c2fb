// Who has entered, and what the reader can do about their own place.

import { requirePlayer } from "../player/sign-in.js";
import { empty, panel, select } from "../ui/controls.js";
import { askFirst } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { attempt, report } from "../ui/toasts.js";
import { spelledOut } from "../ui/words.js";
import { entrantTools } from "./host.js";
import { having, isOver, isUnfinished, ownEntry } from "./wording.js";

/** The unfinished game in which the reader has a seat, if there is one. */
export function ownGame(tournament) {
  const own = ownEntry(tournament);
  if (own?.status !== "entered") return undefined;
  const games = tournament.rounds.flatMap(({ games }) => games);
  return games.find((game) => isUnfinished(game) && game.players.includes(own.player));
}

export function ownPlace(scene) {
  const { tournament, act } = scene;
  if (isOver(tournament)) return null;
  const isOpen = tournament.status === "open";
  const status = ownEntry(tournament)?.status;
  const game = ownGame(tournament);
  const enter = (body) => ({
    onclick: attempt(async () => {
      await requirePlayer();
      await act("join", body);
    }),
  });
  const consequence =
    isOpen || status === "standby"
      ? "You can enter again later."
      : "Your results stay, but you cannot come back.";
  const withdraw = askFirst("Withdraw", "Withdraw?", consequence, () => act("leave"));
  const place = (words, ...buttons) =>
    h(
      "section.panel.own-place",
      { "aria-label": "Your place" },
      h("p", { role: "status" }, words),
      h("div.buttons", buttons),
    );
  if (game) {
    const table = h("a.button.primary", { href: links.game(game.id) }, "Go to my table");
    return place(`You are at table ${game.table}.`, withdraw, table);
  }
  if (status === "entered") return place(waitingWords(tournament), partnerChoice(scene), withdraw);
  if (status === "standby") return place("You are on standby. Keep this page open.", withdraw);
  if (status) return place(`You are out of this tournament: ${status}.`);
  if (isOpen) {
    const words = scene.isHost ? "You may play too, but need not." : "There is a place for you.";
    return place(words, h("button", { ...enter(), is: { primary: !scene.isHost } }, "Enter"));
  }
  const standBy = h("button", enter({ standby: true }), "Offer to stand in");
  return place("Entries have closed, but a substitute may be needed.", standBy);
}

function waitingWords({ status, rounds }) {
  const onward = "Keep this page open, and it takes you to your next table.";
  if (status === "open") return "You are in. Keep this page open, and it takes you to your table.";
  return rounds.at(-1)?.byes.includes(me.get().id) ? `You sit this round out. ${onward}` : onward;
}

function partnerChoice({ tournament, names, act }) {
  if (tournament.partners !== "fixed" || tournament.status !== "open") return null;
  const own = ownEntry(tournament);
  const others = having(tournament, "entered").filter((it) => it !== own);
  const choices = [
    [null, "Any partner"],
    ...others.map(({ player }) => [player, `With ${names.text(player)}`]),
  ];
  const choose = (partner) => act("join", { partner }).catch(report);
  return select(choices, own.partner, choose, { "aria-label": "Partner" });
}

export function entrantsPanel(scene) {
  const { tournament, names } = scene;
  const row = (entrant) => {
    const { player, status, partner, bot } = entrant;
    const isAgreed = tournament.entrants.some((it) => it.player === partner && it.partner === player);
    const remarks = [
      player === me.get()?.id && !scene.isBig && "You",
      status !== "entered" && spelledOut(status),
      bot && "A program",
      partner && [isAgreed ? "With " : "Asks for ", names.name(partner)],
    ].filter(Boolean);
    return h(
      "li",
      { key: player },
      h(
        "span",
        names.name(player),
        remarks.map((remark) => h("small", remark)),
      ),
      scene.isHost && entrantTools(scene, entrant),
    );
  };
  return panel(
    "Entrants",
    tournament.entrants.length
      ? [h("p.aside", `${tournament.entrant_count} entered`), h("ul.entrants", tournament.entrants.map(row))]
      : empty("Nobody has entered yet."),
  );
}
