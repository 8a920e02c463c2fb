// Snoozer for two teams, with the default options. When both teams reach the target in one round,
// the higher total wins: there is no count-out.

const SEATS = 4;
const HAND_SIZE = 6;
const ALL_POINTS = 36;
const JOKER = "JK";
const SUITS = [..."SHDC"];
const RANKS = [..."23456789TJQKA"];
const POINTS = { A: 1, 2: 1, J: 1, T: 1, 3: 3, 5: 5, 9: 9 };

export const PACK = [...SUITS.flatMap((suit) => RANKS.map((rank) => rank + suit)), JOKER];

const leftOf = (seat) => (seat + 1) % SEATS;
const suitOf = (card, trump) => (card === JOKER ? trump : card[1]);
const pointsOf = (card, trump) =>
  card === JOKER ? 15 : (card[1] === trump && POINTS[card[0]]) || 0;

function strength(card, led, trump) {
  const rank = card === JOKER ? 0 : RANKS.indexOf(card[0]) + 1;
  const suit = suitOf(card, trump);
  return suit === trump ? 100 + rank : suit === led ? rank : 0;
}

/** A fresh round, dealt from a shuffled pack. */
export function dealt(dealer, pack) {
  const hands = Array.from({ length: SEATS }, () => pack.splice(0, HAND_SIZE));
  const round = { phase: "bid", dealer, turn: leftOf(dealer), hands, stock: pack, bids: [] };
  return { ...round, bidder: null, bid: 0, trump: null, trick: [], tricks: [], won: [0, 0] };
}

const lowestBid = (G) => (G.turn === G.dealer ? Math.max(G.bid, 1) : G.bid + 1);
export const mayPass = (G) => G.turn !== G.dealer || G.bid > 0;
export const mayBid = (G, points) =>
  Number.isInteger(points) && points >= lowestBid(G) && points <= ALL_POINTS;

export function callable(G) {
  const hand = G.hands[G.turn];
  return SUITS.filter((suit) => hand.some((card) => suitOf(card, suit) === suit));
}

export function playable({ hands, turn, trick, tricks, trump }) {
  const hand = hands[turn];
  if (!trick.length && tricks.length) return hand;
  const led = trick.length ? suitOf(trick[0].card, trump) : trump;
  const allowed = hand.filter((card) => [led, trump].includes(suitOf(card, trump)));
  return allowed.length ? allowed : hand;
}

/** What the seat in turn may do, each as [move, ...arguments]. Its own view is enough to tell. */
export function legalMoves(G) {
  if (G.phase === "play") return playable(G).map((card) => ["play", card]);
  if (G.phase === "trump") return callable(G).map((suit) => ["callTrump", suit]);
  const moves = mayPass(G) ? [["pass"]] : [];
  for (let points = lowestBid(G); points <= ALL_POINTS; points++) moves.push(["bid", points]);
  return moves;
}

/** A bid, or with null a pass. */
export function speak(G, points) {
  G.bids.push({ seat: G.turn, points });
  if (points) Object.assign(G, { bidder: G.turn, bid: points });
  if (G.bids.length < SEATS) G.turn = leftOf(G.turn);
  else Object.assign(G, { phase: "trump", turn: G.bidder });
}

/** Returns whether the card ended the round. */
export function play(G, card) {
  const { turn, trump, trick } = G;
  G.hands[turn] = G.hands[turn].filter((held) => held !== card);
  trick.push({ seat: turn, card });
  G.turn = leftOf(turn);
  if (trick.length < SEATS) return false;

  const cards = trick.map((played) => played.card);
  const strengths = cards.map((each) => strength(each, suitOf(cards[0], trump), trump));
  const winner = trick[strengths.indexOf(Math.max(...strengths))].seat;
  const points = cards.reduce((sum, each) => sum + pointsOf(each, trump), 0);
  G.won[winner % 2] += points;
  G.tricks.push({ leader: trick[0].seat, cards, winner, points });
  Object.assign(G, { trick: [], turn: winner });
  return G.tricks.length === HAND_SIZE;
}

export function scoreAndDeal(G, pack) {
  G.won.forEach((won, side) => {
    G.totals[side] += side === G.bidder % 2 && won < G.bid ? -won : won;
  });
  Object.assign(G, dealt(leftOf(G.dealer), pack));
}
