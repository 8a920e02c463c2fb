// A game that has not ended, as a player or a spectator follows it.

import { getAll } from "../api/client.js";
import { act, actAnyTime, join, leave, turnOf } from "../api/moves.js";
import { account } from "../table/account.js";
import { tableHeading, tableLayout } from "../table/frame.js";
import { cast } from "../table/people.js";
import { result } from "../table/result.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { attempt, report } from "../ui/notices.js";
import { every } from "../ui/time.js";
import { clock } from "./clock.js";
import { Feed } from "./feed.js";
import { Pacer } from "./pacer.js";
import { waitingRoom } from "./waiting-room.js";

const FAR_BEHIND = 24;

export async function liveTable({ id, signal, show }, first, ruleset) {
  const past = await getAll(`/games/${id}/events`, {}, signal);
  const pacer = new Pacer(first, past.slice(0, first.version), ruleset.pauses, draw);
  const feed = new Feed(id, first.version, signal, (frames) => pacer.add(frames));
  let picked = {};
  let sending = false;

  async function send(write) {
    sending = true;
    draw();
    try {
      const { version } = await write(pacer.game);
      await feed.reach(version);
    } catch (problem) {
      report(problem);
    }
    sending = false;
    draw();
  }

  function draw() {
    const { records, waiting } = pacer;
    const turn = turnOf(pacer.game);
    // A move is offered only on the latest moment, and only to whoever controls the seat.
    const ready = !sending && !waiting.length && controls(pacer.game);
    const game = ready ? pacer.game : { ...pacer.game, legal_actions: [] };
    const scene = {
      game,
      records,
      ruleset,
      people: cast(game.seats, game.you),
      live: true,
      clock: !waiting.length && awaitsPerson(game) && clock(game.deadline),
      anyTime: !feed.ended && surrender(game, send),
      choice: picked.turn === turn ? picked.choice : null,
      choose(choice) {
        picked = { turn, choice };
        draw();
      },
      act: (action) => send((seen) => act(seen, action)),
    };
    const title = game.legal_actions.length ? `Your turn · ${ruleset.title}` : ruleset.title;
    const link = h(
      "div.link-state",
      { role: "status" },
      !feed.connected && !feed.ended && h("p", "Connection lost. Reconnecting…"),
    );
    show(title, link, game.view ? table(scene) : waitingRoom(scene, send));
  }

  function table(scene) {
    const { game } = scene;
    const skip = h("button.quiet", { onclick: () => pacer.skip() }, "Skip ahead");
    const watchAgain = h("a.button", { href: links.game(id, { at: 1 }) }, "Watch the replay");
    return tableLayout(
      tableHeading(
        game,
        ruleset,
        [game.you === null && "Watching"],
        [pacer.waiting.length > FAR_BEHIND && skip, !feed.ended && controls(game) && leaving(send)],
      ),
      [game.outcome ? result(game, scene, watchAgain) : standIn(game, send), ruleset.felt(scene)],
      [ruleset.panels(scene), account(scene)],
    );
  }

  signal.addEventListener("abort", () => pacer.skip());
  // At version 1 not even the creator has sat down, which is not worth a flash of empty chairs.
  if (first.version === 1) await feed.reach(2);
  draw();
  every(1000, signal, draw);
  await feed.follow();
}

const controls = (game) => game.seats[game.you]?.control === "player";
const awaitsPerson = (game) =>
  game.deadline && game.turn.some((seat) => game.seats[seat].control === "player");

function lastResort(verb, question, consequence, task) {
  const onclick = attempt(async () => {
    if (await confirmed(question, consequence, verb)) await task();
  });
  return h("button.quiet", { key: verb, onclick }, verb);
}

function surrender(game, send) {
  const action = game.anytime_actions.find(({ type }) => type === "surrender");
  const consequence =
    "You show your hand and take no more turns, but still share your side’s result.";
  return (
    action &&
    lastResort("Surrender", "Surrender?", consequence, () => send(() => actAnyTime(game, action)))
  );
}

function leaving(send) {
  const consequence = "A bot takes your seat for good, and its result counts as yours.";
  return lastResort("Leave", "Leave this game?", consequence, () => send(leave));
}

function standIn(game, send) {
  if (game.you === null || controls(game)) return null;
  if (game.seats[game.you].left)
    return h("div.banner", h("p", "You left. A bot plays your cards."));
  return h(
    "div.banner",
    h("p", "You were away, so a bot is playing for you."),
    h("button.primary", { onclick: attempt(() => send(join)) }, "Take my seat back"),
  );
}
