// Comparing a game's records with what this browser sent and saw. The results are sentences.

import { count } from "../ui/words.js";

const cardsOf = (hand) => hand.join(" ") || "no cards";
const sameCards = (one, other) => String(one.toSorted()) === String(other.toSorted());

/** What differs in the commitment, the entropy and the hashes, which can be checked at any time. */
export function seatingDifferences({ player, commitment, sent, seen }, records) {
  const found = [];
  if (records[0].event.commitment !== commitment) {
    found.push("The game’s commitment is not the one that you read, so its seed was changed.");
  }
  for (const { action, reached } of sent.filter((it) => it.action.type === "join" && it.reached)) {
    const seating = records
      .slice(0, reached)
      .findLast(({ event }) => isSeating(event) && event.player === player);
    if (!seating) found.push("The server accepted your join, and the game does not have it.");
    else if ((seating.event.entropy ?? action.entropy) !== action.entropy) {
      found.push("The server did not store the entropy that you sent, so it may choose the deals.");
    }
  }
  const changed = seen.find(({ version, hash }) => records[version - 1]?.hash !== hash);
  if (changed) {
    found.push(`The game up to record ${changed.version} is not the one that you were shown.`);
  }
  return found;
}

const isSeating = ({ type }) => type === "PlayerJoined" || type === "PlayerTookOver";

/** The player's hand after each record, and what the game has in the player's name, by version. */
function asPlayed(player, records, ruleset) {
  const [hands, deeds] = [new Map(), new Map()];
  let [seat, hasStarted, takenOver, timedOut] = [null, false, false, false];
  // A late guest, or a fork's player, sits down at cards that have been dealt already.
  let everyHand = Array(records[0].event.seats).fill([]);
  for (const { version, event } of records) {
    const { type } = event;
    if (isSeating(event) && event.player === player) seat = event.seat;
    const own = event.player ? event.player === player : event.seat === seat;
    const action = { PlayerJoined: "join", PlayerLeft: "leave", ...ruleset.moves }[type];
    if (own && action) {
      const byBot = type in ruleset.moves && (takenOver || timedOut);
      deeds.set(version, { ...event, type: action, byBot });
    }
    if (own && type === "BotTookOver") takenOver = true;
    if (own && type === "PlayerReturned") takenOver = false;
    if (own && type === "TurnTimedOut") timedOut = true;
    // A discard or a surrender may leave the same turn going.
    if (type in ruleset.pauses && !["Discarded", "Surrendered"].includes(type)) timedOut = false;
    hasStarted ||= type === "GameStarted";
    everyHand = everyHand.map((hand, holder) => handAfter(hand, event, holder));
    hands.set(version, (hasStarted && everyHand[seat]) || []);
  }
  return { hands, deeds };
}

function handAfter(hand, event, seat) {
  if (event.type === "Dealt") return event.hands[seat] ?? [];
  if (event.to === seat || (event.type === "CardDrawn" && event.seat === seat)) {
    return [...hand, event.card];
  }
  if (event.seat !== seat || event.type === "Surrendered") return hand;
  const spent = event.type === "PileReshuffled" ? ["JK"] : (event.cards ?? [event.card]);
  return spent.reduce(
    (rest, card) => (rest.includes(card) ? rest.toSpliced(rest.indexOf(card), 1) : rest),
    hand,
  );
}

const isCauseOf = (action, deed) =>
  Object.entries(action).every(([name, value]) => String(deed[name]) === String(value));

/**
 * `differences` are the server's doing. A `doubt` is of moves that the player may have made on
 * another device. `matched` is the number of moves that are in the game as they were sent.
 */
export function compare(record, records, ruleset) {
  const { hands, deeds } = asPlayed(record.player, records, ruleset);
  const differences = seatingDifferences(record, records);
  const shown = record.seen.find(({ version, hand }) => !sameCards(hand, hands.get(version) ?? hand));
  if (shown) {
    const [saw, held] = [shown.hand, hands.get(shown.version)].map(cardsOf);
    differences.push(`At record ${shown.version} you were shown ${saw}, and the game gives you ${held}.`);
  }
  let [matched, missing] = [0, 0];
  for (const { action, after, reached } of record.sent.toSorted((a, b) => !a.reached - !b.reached)) {
    const version = [...deeds.keys()].find(
      (it) => it > after && it <= (reached ?? Infinity) && isCauseOf(action, deeds.get(it)),
    );
    deeds.delete(version);
    if (action.type === "join") continue;
    if (version) matched++;
    else if (reached) missing++;
  }
  if (missing) {
    differences.push(`The game lacks ${count(missing, "move")} that you sent and the server accepted.`);
  }
  const unsent = [...deeds].filter(([version, { byBot }]) => version > record.seen[0].version && !byBot);
  const doubt =
    unsent.length > 0 &&
    `The game has ${count(unsent.length, "move")} in your name that this browser did not send. The first is record ${unsent[0][0]}. Unless you also played on another device, somebody else has moved for you.`;
  return { differences, doubt, matched };
}
