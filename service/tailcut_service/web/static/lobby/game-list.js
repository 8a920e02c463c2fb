// Games as a list of links.

import { serverNow } from "../api/client.js";
import { isKnown, rulesets } from "../games/index.js";
import { cast, isBot, isInvited, playerName, verdict } from "../table/people.js";
import { empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { ago, count, listed } from "../ui/words.js";
import { decliners } from "./news.js";

/** `games` are summaries or whole games. `advice` shows when there are none, and `aside(game)` by each. */
export function gameList(games, advice, aside) {
  const rows = games.filter(isKnown).map((game) => row(game, aside?.(game)));
  return rows.length ? h("ul.game-list", rows) : empty(advice);
}

function row(game, aside) {
  const you = game.seats.findIndex((seat) => seat.player === me.get()?.id);
  const people = cast(game.seats, you);
  const players = game.seats.map((seat) => seat.player);
  const bots = players.filter(isBot).length;
  const humans = [...players.keys()].filter((seat) => players[seat] && !isBot(players[seat]));
  const company = [...humans.map(people.name), ...(bots ? [count(bots, "bot")] : [])];
  const [state, verb] = standing(game, you, people);
  return gameRow({
    ruleset: game.ruleset,
    href: links.game(game.id),
    title: [
      rulesets.get(game.ruleset).title,
      game.forked_from && ", played on",
      company.length > 0 && h("span", " · ", listed(company)),
    ],
    detail: [declined(game), state, ` · ${ago(game.ended_at ?? game.created_at, serverNow())}`],
    verb,
    aside,
  });
}

function declined(game) {
  const names = decliners(game).map(({ name }) => h("bdi", playerName(name)));
  return !game.outcome && names.length > 0 && [listed(names), " declined · "];
}

export const gameRow = ({ ruleset, href, title, detail, verb, aside }) =>
  h(
    "li",
    { key: href },
    h(
      "a",
      { href },
      h("span.emblem", { "data-ruleset": ruleset }),
      h("span.summary", h("strong", title), h("small", detail)),
      h("span.verb", verb),
    ),
    aside,
  );

function standing(game, you, people) {
  if (game.damaged) return [h("strong.damaged", "Damaged: it fails its audit"), "Open"];
  if (game.status === "cancelled") {
    return [game.outcome.reason === "aborted" ? "Aborted by the operator" : "Called off", "Open"];
  }
  if (game.voided) return ["Voided by the operator", "Replay"];
  if (game.outcome) return [verdict(game.outcome, people), "Replay"];
  if (isInvited(game)) return ["A seat is kept for you", "Join"];
  if (game.status === "playing") {
    return ["In play", you < 0 || game.seats[you].left ? "Watch" : "Play"];
  }
  const free = game.seats.filter((seat) => seat.player === null).length;
  return [
    `${count(free, "seat")} to fill`,
    you < 0 && game.creator !== me.get()?.id ? "Join" : "Open",
  ];
}
