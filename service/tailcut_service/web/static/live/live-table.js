// A game that has not ended, as a player or a spectator follows it.

import { getAll } from "../api/client.js";
import { act, actAnyTime, join, leave } from "../api/moves.js";
import { account } from "../table/account.js";
import { tableHeading, tableLayout } from "../table/frame.js";
import { cast } from "../table/people.js";
import { result } from "../table/result.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { attempt, report } from "../ui/notices.js";
import { every } from "../ui/time.js";
import { Feed } from "./feed.js";
import { Pacer } from "./pacer.js";
import { waitingRoom } from "./waiting-room.js";

const FAR_BEHIND = 24;

export async function liveTable({ id, signal, show }, first, ruleset) {
  const past = await getAll(`/games/${id}/events`, {}, signal);
  const pacer = new Pacer(first, past.slice(0, first.version), ruleset.pauses, draw);
  const feed = new Feed(id, first.version, signal, (frames) => pacer.add(frames));
  let choice = null;
  let sending = false;

  async function send(write) {
    sending = true;
    draw();
    try {
      const { version } = await write(pacer.game);
      choice = null;
      await feed.reach(version);
    } catch (problem) {
      report(problem);
    }
    sending = false;
    draw();
  }

  function draw() {
    const { records, waiting } = pacer;
    if (!pacer.game.legal_actions.length) choice = null;
    // A move is offered only on the latest moment, and only to whoever controls the seat.
    const ready = !sending && !waiting.length && controls(pacer.game);
    const game = ready ? pacer.game : { ...pacer.game, legal_actions: [] };
    const scene = {
      game,
      records,
      ruleset,
      people: cast(game.seats, game.you),
      live: true,
      clock: !waiting.length && game.turn.some((seat) => game.seats[seat].control === "player"),
      choice,
      choose(chosen) {
        choice = chosen;
        draw();
      },
      act: (action) => send((seen) => act(seen, action)),
    };
    const title = game.legal_actions.length ? `Your turn · ${ruleset.title}` : ruleset.title;
    const link = h(
      "div.link-state",
      { role: "status" },
      !feed.connected && h("p", "Connection lost. Reconnecting…"),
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
        [
          pacer.waiting.length > FAR_BEHIND && skip,
          !feed.ended && controls(game) && exits(game, send),
        ],
      ),
      [game.outcome ? result(game, scene, watchAgain) : standIn(game, send), ruleset.felt(scene)],
      [ruleset.panels(scene), account(scene)],
    );
  }

  draw();
  every(1000, signal, draw);
  signal.addEventListener("abort", () => pacer.skip());
  await feed.follow();
}

const controls = (game) => game.seats[game.you]?.control === "player";

function exits(game, send) {
  const exit = (verb, question, consequence, write) => {
    const onclick = attempt(async () => {
      if (await confirmed(question, consequence, verb)) await send(write);
    });
    return h("button.quiet", { key: verb, onclick }, verb);
  };
  const surrender = game.anytime_actions.find((action) => action.type === "surrender");
  return [
    surrender &&
      exit(
        "Surrender",
        "Surrender?",
        "You show your hand and take no more turns. You still share your side’s result.",
        () => actAnyTime(game, surrender),
      ),
    exit(
      "Leave",
      "Leave this game?",
      "A bot takes your seat for good, and its result counts as yours.",
      leave,
    ),
  ];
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
