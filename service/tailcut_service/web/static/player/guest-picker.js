// Choosing a player to invite: one met lately, or anybody by name.

import { get } from "../api/client.js";
import { playersNamed, searchForm } from "../stats/player-search.js";
import { isBot } from "../table/people.js";
import { empty } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { guard } from "../ui/guard.js";
import { links } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";

const RECENT_GAMES = 25;
const MOST_MET = 8;
// Names need not be unique, and the end of an id tells apart two who share one.
const ID_LETTERS = 4;

/** The people in the reader's latest games, the latest first. */
async function metLately(signal) {
  if (!me.get()) return [];
  const { items } = await get("/games", { player: "me", limit: RECENT_GAMES }, signal);
  const seats = items.flatMap(({ seats }) => seats).filter((it) => it.name && !isBot(it.player));
  return [...new Map(seats.map(({ player: id, name }) => [id, { id, name }])).values()];
}

/**
 * Offers every player but the reader and those whose ids are in `seated`. The dialog stays open, with
 * the reason, if `invite({ id, name })` rejects.
 */
export function pickGuest(seat, seated, invite) {
  const isFree = ({ id }) => id !== me.get()?.id && !seated.includes(id);
  let met;
  let found;
  let name = "";

  async function read(signal) {
    met ??= await metLately(signal);
    const players = name ? await playersNamed(name, signal) : met;
    found = players.filter(isFree).slice(0, name ? Infinity : MOST_MET);
    // The dialog grows, which can put an Invite button where Search was.
    guard();
  }

  function row(player, close) {
    const onclick = attempt(async () => {
      await invite(player);
      close();
    });
    const isShared = found.some((it) => it !== player && it.name === player.name);
    const remarks = [
      met.some(({ id }) => id === player.id) && "Has been at your table",
      isShared && `Id ends in ${player.id.slice(-ID_LETTERS)}`,
    ];
    return h(
      "li.field",
      { key: player.id },
      h(
        "span",
        h("a", { href: links.player(player.id), target: "_blank" }, h("bdi", player.name)),
        h("small", remarks.filter(Boolean).join(" · ")),
      ),
      h("button", { onclick, "aria-label": `Invite ${player.name}` }, "Invite"),
    );
  }

  function results(close) {
    if (!found) return empty("Looking…");
    if (found.length) return h("ul", found.map((it) => row(it, close)));
    return empty(name ? "Nobody else’s name begins so." : "The seat is kept for whomever you invite.");
  }

  function content({ close, redraw, reading }) {
    const search = (text) => {
      [name, found] = [text, null];
      reading.start(read);
      redraw();
    };
    return [searchForm(search, { autofocus: true }), reading.failure ?? results(close)];
  }

  return openDialog(`Invite to seat ${seat + 1}`, content, read);
}
