// A table whose seats are not all filled.

import { serverNow } from "../api/client.js";
import { cancel, decline, leave, start } from "../api/moves.js";
import { rulesButton, tournamentButton } from "../table/frame.js";
import { isInvited } from "../table/people.js";
import { titleOf } from "../tournament/wording.js";
import { askFirst } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { absolute, links } from "../ui/links.js";
import { Lookups } from "../ui/lookups.js";
import { me, queued } from "../ui/stored.js";
import { attempt, copyLink } from "../ui/toasts.js";
import { count, duration, hence, setting } from "../ui/words.js";
import { chairs, departures } from "./chairs.js";

/**
 * The scene has `lookups` for what the game does not name. `offer` is the entry of `/rulesets`.
 * `send(write)` makes a write and shows what comes of it.
 */
export function waitingRoom(scene, offer, send) {
  const { game, ruleset, lookups } = scene;
  return h(
    "div.page.narrow",
    h("div.title-row", h("h1", ruleset.title), rulesButton(game.ruleset, game)),
    game.tournament && fixture(scene),
    h("p.lead", { role: "status" }, status(game)),
    !game.outcome && [departures(scene), terms(game, offer)],
    chairs(scene, send),
    lookups.failure,
    game.tournament ? h("div.buttons", tournamentButton(game)) : footing(game, send),
  );
}

/** Shows a table that was closed before it started. */
export function showClosedTable({ signal, show }, scene) {
  const draw = () => show(scene.ruleset.title, waitingRoom({ ...scene, lookups }));
  const lookups = new Lookups(signal, draw);
  draw();
}

/** The tournament, round and table that a game belongs to. */
function fixture({ game, lookups }) {
  const tournament = lookups.get(`/tournaments/${game.tournament}`);
  const places = (tournament?.rounds ?? []).flatMap(({ number, games }) =>
    games.filter(({ id }) => id === game.id).map(({ table }) => `Round ${number}, table ${table}`),
  );
  return h("div.fixture", h("h2", h("bdi", titleOf(tournament ?? {}))), h("p", places));
}

const footing = (game, send) =>
  game.outcome
    ? h("a.button", { href: links.lobby() }, "Go to the lobby")
    : [invitation(absolute(links.game(game.id))), h("div.buttons", buttons(game, send))];

const freeSeats = (game) => game.seats.filter((seat) => seat.player === null).length;

function status(game) {
  if (game.outcome?.reason === "aborted") return "The server’s operator closed this table.";
  if (game.outcome) return "This table was called off.";
  return `Waiting for ${count(freeSeats(game), "more player")}.`;
}

/** All that somebody should know before sitting down, which may start the game. */
function terms(game, offer) {
  const usual = offer.defaults[game.seats.length];
  const changed = Object.entries(game.options).filter(([name, value]) => value !== usual[name]);
  const term = (...words) => h("li.badge", words);
  return h(
    "div.terms",
    { role: "group", "aria-label": "About this table" },
    h(
      "ul.filters",
      term(game.rated ? "Rated" : "Not rated"),
      game.practice && term("Practice"),
      game.visibility === "unlisted" && term("Unlisted"),
      term(`${duration(game.turn_seconds)} a turn`),
      changed.map(([name, value]) => term(`${offer.options[name].title}: ${setting(value)}`)),
      !changed.length && term("Standard options"),
    ),
    h(
      "p.aside",
      game.practice && "Whoever chose a practice game’s seed can know its cards. ",
      game.id in queued.get() && "If you close this tab, your seat is freed. ",
      game.bots_at
        ? `Bots take the empty seats ${hence(game.bots_at, serverNow())}.`
        : `Unless it fills, this table is called off ${hence(game.expires_at, serverNow())}.`,
    ),
  );
}

export const declineButton = (task) =>
  askFirst("Decline", "Decline this invitation?", "The seat will no longer be kept for you.", task);

function buttons(game, send) {
  const press = (write) => ({ onclick: attempt(() => send(write)) });
  const alone = game.you !== null && freeSeats(game) === game.seats.length - 1;
  const hosts = game.creator === me.get()?.id && (alone || !game.matchmade);
  const consequence = "The table closes for everybody at it.";
  return [
    isInvited(game) && declineButton(() => send(decline)),
    game.you !== null &&
      h("button.quiet", press(leave), game.matchmade ? "Stop looking" : "Give up my seat"),
    hosts &&
      !game.matchmade &&
      askFirst("Call it off", "Call this table off?", consequence, () => send(cancel)),
    hosts && h("button.primary", press(start), "Start with bots"),
  ];
}

export const invitation = (link) =>
  h(
    "div.inline",
    h(
      "label.stacked",
      "Send this link to your friends",
      h("input", { readonly: true, value: link, onfocus: (event) => event.target.select() }),
    ),
    h("button", { onclick: () => copyLink(link) }, icon("link"), "Copy"),
  );
