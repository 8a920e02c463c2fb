// The API's filters of games and statistics, as players would say them.

import { get } from "../api/client.js";
import { JOKER, SUIT_NAMES } from "../cards/suits.js";
import { rulesets } from "../games/index.js";
import { playerName } from "../table/people.js";
import { h } from "../ui/dom.js";
import { count, listed, spelledOut } from "../ui/words.js";

const RANKS = { A: "Ace", K: "King", Q: "Queen", J: "Jack", T: "10", [JOKER]: "joker" };

const either = (yes, no) => (value) => (value === "false" ? no : yes);
const some = (value, noun) => count(Number(value), noun);
const date = (value) => value.slice(0, 10);
const rank = (value) => RANKS[value] ?? value;

/** `A-K-x-x` as "Trumps held: the Ace, the King and 2 others". */
function holding(value) {
  const ranks = value.split("-");
  const named = ranks.filter((it) => it !== "x").map((it) => `the ${rank(it)}`);
  const rest = ranks.length - named.length;
  const others = count(rest, named.length ? "other" : "small one");
  return `Trumps held: ${listed(rest ? [...named, others] : named).join("")}`;
}

const WORDS = {
  ruleset: (value) => rulesets.get(value)?.title ?? value,
  seats: (value) => some(value, "seat"),
  teams: either("In teams", "Each alone"),
  full_deal: either("Full deal", "Six cards dealt"),
  standard: either("Standard options", "House rules"),
  bots: either("With or without bots", "People only"),
  rated: either("Rated", "Not rated"),
  since: (value) => `Since ${date(value)}`,
  until: (value) => `Before ${date(value)}`,
  ended_since: (value) => `Ended since ${date(value)}`,
  ended_until: (value) => `Ended before ${date(value)}`,
  tag: (value) => (value === "null" ? "No tag" : `Tagged “${value}”`),
  bid: (value) => `A bid of ${value}`,
  bid_min: (value) => `A bid of ${value} or more`,
  bid_max: (value) => `A bid of ${value} or less`,
  made: either("Bid made", "Bid missed"),
  points_won: (value) => `Took ${some(value, "point")}`,
  points_won_min: (value) => `Took at least ${some(value, "point")}`,
  points_won_max: (value) => `Took at most ${some(value, "point")}`,
  trump: (value) => `${spelledOut(SUIT_NAMES[value] ?? value)} as trumps`,
  trumps: (value) => `${some(value, "trump")} held`,
  top_trump: (value) => `Highest trump: ${rank(value)}`,
  joker: either("With the joker", "Without the joker"),
  lead: (value) => `Led the ${rank(value)}`,
  holding,
  dragons: (value) => some(value, "Dragon"),
  role: (value) => (value === "null" ? "No role" : `As a ${spelledOut(value)}`),
  joinable: either("With a seat for you", "With or without a seat for you"),
  mine: either("Your unfinished games", "Anybody’s games"),
};

// What comes before the name, for the filters whose value is a player's id.
const ABOUT_PLAYERS = {
  player: "Played by ",
  opponent: "Against ",
  partner: "Partnered by ",
  winner: "Won by ",
  creator: "Hosted by ",
};

async function inWords(name, value, signal) {
  if (name === "partner" && value === "null") return "No partner";
  if (Object.hasOwn(ABOUT_PLAYERS, name)) {
    const player = await get(`/players/${encodeURIComponent(value)}`, {}, signal);
    return [ABOUT_PLAYERS[name], h("bdi", playerName(player.name))];
  }
  return Object.hasOwn(WORDS, name) ? WORDS[name](value) : `${spelledOut(name)}: ${value}`;
}

/** Resolves to a badge for each filter that is set. */
export async function filterBadges(filters, signal) {
  const given = Object.entries(filters).filter(([name, value]) => name && value);
  const words = await Promise.all(given.map((it) => inWords(...it, signal)));
  return words.map((it) => h("span.badge", it));
}
