// The games that this page can draw. None of them knows what is legal: the API says that.
//
// Each has a `title`, a `showcase` of cards, and:
//   felt(scene), panels(scene)   the table, and what stands beside it
//   lesson                       a learner's `table`, the `decision(scene)` in hand, and `sentences` by decision
//   moves                        per event type that is a seat's move, the type of the action behind it
//   pauses                       per event type, the milliseconds for which it stays on show
//   action(action, scene)        an action in a few words
//   step, stepOf(view)           the word for what the game counts in, such as "Round", and the one under way
//   rounds(frames)               per round of a replay, its `label`, the version that it runs `from` and its `opening` frame
//   finalScore(view, seat)       how an ended game stood for a seat, in a few words
//   history(scores, scene)       the reply of `/scores` as a chart
//
// A scene is `{ game, records, story, people, ruleset }` at one moment. A live one also has `act`, which
// sends an action, a key for the `turn`, a `choice` that is being put together, which `choose` replaces, and the
// `clock` and `anyTime` controls to draw. The coach adds `advice`, a `hintButton`, the `hinted` card, and
// `askWhyNot`, which takes an action that the rules bar. A replayed scene has a `caption`, and the `worth`
// of a seat's card.

import { dragonsTail } from "./dragons-tail/index.js";
import { snoozer } from "./snoozer/index.js";

export const rulesets = new Map([
  ["snoozer", snoozer],
  ["dragons_tail", dragonsTail],
]);

export const isKnown = (game) => rulesets.has(game.ruleset);
