// Snoozer's table: the seats in a ring, and the trick between them.

import { JOKER, SUIT_NAMES, suitSign } from "../../cards/suits.js";
import { nearSide } from "../../table/near-side.js";
import { clockwise, seatPlate, tag } from "../../table/seat.js";
import { isInherited } from "../../table/story.js";
import { h } from "../../ui/dom.js";
import { count, number, signed, spelledOut } from "../../ui/words.js";
import { markedCard } from "./points.js";
import { sides, trickPlays } from "./scores.js";
import { choices, offer, request } from "./turn.js";

// Red and black alternate, so that neighbouring suits are easy to tell apart.
const SUIT_ORDER = "SHCD";
const RANK_ORDER = "AKQJT98765432";

export function felt(scene) {
  const { view } = scene.game;
  const [near, ...others] = clockwise(scene.game);
  const held = (seat) => sorted(view.hands[seat], view.trump);
  const plates = others.map((seat) =>
    seatPlate(scene, seat, { tags: tags(scene, seat), held: held(seat) }),
  );
  const flank = Math.round(others.length / 3);
  return h(
    "div.felt.snoozer",
    h(
      "div.board",
      standing(scene),
      h(
        "div.ring",
        h("div.flank.left", plates.slice(0, flank)),
        h("div.across", plates.slice(flank, -flank)),
        h("div.flank.right", plates.slice(-flank)),
        centre(scene),
      ),
    ),
    nearSide(scene, near, {
      request: request(scene),
      choices: choices(scene),
      held: { cards: held(near), offer: offer(scene), face: (code) => markedCard(code, view.trump) },
      about: { tags: tags(scene, near) },
    }),
  );
}

function sorted(cards, trump) {
  const first = SUIT_ORDER.indexOf(trump ?? "S");
  const place = (code) => {
    if (code === JOKER) return trump ? RANK_ORDER.length : -1;
    return ((SUIT_ORDER.indexOf(code[1]) - first + 4) % 4) * 20 + RANK_ORDER.indexOf(code[0]);
  };
  return cards.toSorted((a, b) => place(a) - place(b));
}

function tags({ game: { view, you, options } }, seat) {
  const side = view.side_of[seat];
  const scores = [[number(view.totals[side]), unit(view.totals[side])], taken(view, side)];
  const partner = seat !== you && side === view.side_of[you];
  const spoken = !view.trump && view.bids.find((bid) => bid.seat === seat);
  const bid = view.contract?.bidder === seat ? view.contract.bid : spoken?.points;
  return [
    !options.teams && scores.map((score) => score && tag("plain", score)),
    partner && tag("plain", "Partner"),
    view.dealer === seat && tag("dealer", "Dealer"),
    bid ? tag("gold", `Bid ${bid}`) : spoken && tag("plain", "Pass"),
  ];
}

const unit = (total) => (Math.abs(total) === 1 ? " pt" : " pts");

/** What a side has won in a round that is not scored yet. */
function taken(view, side) {
  const scored = ["new_round", "over"].includes(view.phase);
  return !scored && view.won[side] > 0 && h("small.taken", `${view.won[side]} taken`);
}

function standing(scene) {
  const { view, options } = scene.game;
  const total = (points) => h("span", number(points), h("small", unit(points)));
  const score = ({ label, side }) =>
    h(
      "div",
      h("dt", label),
      h("dd", total(view.totals[side]), " ", taken(view, side)),
    );
  const { trump, contract } = view;
  const target = h("div.target", h("dt", "Target"), h("dd", options.target));
  return h(
    "div.standing",
    h(
      "dl",
      h("div", h("dt", "Round"), h("dd", view.round || "–")),
      h("div", h("dt", "Contract"), h("dd", contract?.bid ?? "–")),
      h(
        "div",
        h("dt", "Trumps"),
        h(
          "dd",
          trump
            ? [h("span.token", suitSign(trump)), h("span", spelledOut(SUIT_NAMES[trump]))]
            : "–",
        ),
      ),
      !options.teams && target,
    ),
    options.teams && h("dl.totals", sides(scene).map(score), target),
  );
}

function centre(scene) {
  const { game, people, records } = scene;
  const { view } = game;
  const { event } = records.at(-1);
  if (event.type === "RoundScored") return roundResult(scene, event);
  if (view.phase === "bid") {
    const best = view.bids.findLast((bid) => bid.points);
    return notice("Bidding", best ? bidding(scene, best.seat, best.points) : "No bid yet");
  }
  if (view.phase === "trump") {
    return notice("Contract", bidding(scene, view.contract.bidder, view.contract.bid));
  }
  // A finished trick stays on the table until the next card is led.
  const finished = view.trick.length ? null : view.tricks.at(-1);
  const order = clockwise(game);
  const played = ({ seat, card: code }) =>
    h(
      "li",
      {
        key: code,
        is: { winning: finished?.winner === seat },
        vars: { turn: order.indexOf(seat) / order.length },
      },
      h("span.unseen", people.name(seat)),
      markedCard(code, view.trump),
    );
  const plays = finished ? trickPlays(finished) : view.trick;
  const is = { finished, crowded: order.length > 5 };
  return [
    h("ol.trick", { is, "aria-label": "Trick" }, plays.map(played)),
    finished?.points > 0 &&
      h("p.tag.gold.takings", `${count(finished.points, "point")} to `, people.whom(finished.winner)),
  ];
}

function bidding(scene, seat, points) {
  const { story, records, people } = scene;
  const bid = records.findLast(({ event }) => event.type === "Bid");
  if (isInherited(bid, scene)) return `Seat ${seat + 1} had bid ${points}`;
  const { by_bot } = story.findLast((line) => line.version === bid.version);
  return by_bot
    ? [`A bot bid ${points} for `, people.whom(seat)]
    : [people.who(seat), ` bid ${points}`];
}

const notice = (title, ...words) =>
  h("div.centre-notice", h("small", title), h("p", words[0]), words.slice(1));

/** The bid and the points taken are both given, since the score follows from the two. */
function roundResult(scene, { round, bidder, bid, made, won, change }) {
  const { view, options } = scene.game;
  const line = ({ label, side }) => h("div", h("dt", label), h("dd", signed(change[side])));
  const took = `${options.teams ? "the team took" : "took"}${made ? "" : " only"}`;
  return notice(
    `Round ${round}`,
    bidding(scene, bidder, bid),
    h("span", `${made ? "and" : "but"} ${took} ${count(won[view.side_of[bidder]], "point")}`),
    h("dl", sides(scene).map(line)),
  );
}
