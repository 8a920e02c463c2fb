// The game in words.

import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { listed, spelledOut } from "../ui/words.js";

const MOST_RECORDS = 120;

/** A record's sentence, or nothing for one that is not worth telling or is of an unknown type. */
export function sentence({ event }, { game, people, ruleset }) {
  const { who, whom } = people;
  switch (event.type) {
    case "GameCreated":
      return "The table was set.";
    case "PlayerJoined":
      return game.seats[event.seat].player === event.player && [who(event.seat), " sat down."];
    case "PlayerLeft":
      return game.seats[event.seat].left && [who(event.seat), " left the game."];
    case "SeatReserved":
      return event.player ? "A seat was reserved." : "A reserved seat was opened.";
    case "InvitationDeclined":
      return "An invitation was declined.";
    case "PlayerTookOver":
      return [who(event.seat), " took over from the bot."];
    case "GameStarted":
      return "The game began.";
    case "Dealt":
      return "The cards were dealt.";
    case "Passed":
      return [who(event.seat), " passed."];
    case "TurnTimedOut":
      return [who(event.seat), " ran out of time, so a bot moved."];
    case "BotTookOver":
      return ["A bot took over for ", whom(event.seat), "."];
    case "PlayerReturned":
      return [who(event.seat), " came back."];
    case "GameEnded":
      return [verdict(event, people), ". ", cause(event, ruleset)];
    default:
      return ruleset.tell(event, people);
  }
}

export function verdict({ winners }, people) {
  if (!winners.length) return "Nobody won";
  const named = winners.map((seat, place) => (place ? people.whom : people.who)(seat));
  return [listed(named), " won"];
}

export function cause({ reason }, ruleset) {
  const reasons = {
    cancelled: "The table was called off before it started.",
    aborted: "The server’s operator ended the game.",
    ...ruleset.reasons,
  };
  return reasons[reason] ?? `${spelledOut(reason)}.`;
}

export function account(scene) {
  const line = (record) => {
    const words = sentence(record, scene);
    return words && h("li", { key: record.version, "data-event": record.event.type }, words);
  };
  const lines = h("ol", scene.records.slice(-MOST_RECORDS).map(line));
  const log = { role: "log", "aria-label": "Moves", "aria-live": scene.live ? "polite" : "off" };
  return panel("The story so far", h("div.account", { ...log, tabindex: 0 }, lines));
}
