// A game that has not ended, as a player or a spectator follows it.

import { getAll } from "../api/client.js";
import { act, actAnyTime, join, leave, turnOf } from "../api/moves.js";
import { Original } from "../fork/original.js";
import { Coach } from "../learn/coach.js";
import { dismiss } from "../lobby/news.js";
import { offers } from "../lobby/poster.js";
import { Watch } from "../proof/watch.js";
import { tableHeading, tableLayout } from "../table/frame.js";
import { cast, hasLeft, keptSeat } from "../table/people.js";
import { followRematch, result } from "../table/result.js";
import { announcer, steps, storyPanel } from "../table/story.js";
import { struckOutBanner, whenStruckOut } from "../tournament/struck-out.js";
import { askFirst } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { guard } from "../ui/guard.js";
import { go, links } from "../ui/links.js";
import { Lookups } from "../ui/lookups.js";
import { every, sleep } from "../ui/time.js";
import { report } from "../ui/toasts.js";
import { clock } from "./clock.js";
import { Feed } from "./feed.js";
import { followNames } from "./names.js";
import { Pacer } from "./pacer.js";
import { standIn } from "./stand-in.js";
import { waitingRoom } from "./waiting-room.js";

const FAR_BEHIND = 24;
const RESULT_SHOWN_MS = 8000;
const CALLED_OFF_SHOWN_MS = 2000;

export async function liveTable({ id, signal, show }, first, ruleset) {
  const [records, lines, offered] = await Promise.all([
    getAll(`/games/${id}/events`, {}, signal),
    getAll(`/games/${id}/story`, {}, signal),
    offers(signal),
  ]);
  const isPast = ({ version }) => version <= first.version;
  const past = { game: first, records: records.filter(isPast), story: steps(lines.filter(isPast)) };
  const pacer = new Pacer(past, ruleset.pauses, draw);
  const watch = new Watch(ruleset, signal, draw);
  const lookups = new Lookups(signal, draw);
  const coach = new Coach(signal, draw);
  const feed = new Feed(id, first.version, signal, (frames) => {
    watch.see(frames.map(({ game }) => game));
    pacer.add(frames);
  });
  const offer = offered.find(({ name }) => name === first.ruleset);
  const original = new Original(first, signal, draw);
  let picked = {};
  let sending = false;
  let again;
  let struckOut = null;
  let shown = {};

  async function send(write) {
    sending = true;
    draw();
    try {
      const written = await write(pacer.game);
      await feed.reach(written.version);
      watch.see([written]);
    } catch (problem) {
      report(problem);
    }
    sending = false;
    draw();
  }

  function draw() {
    const { records, story, waiting } = pacer;
    const turn = turnOf(pacer.game);
    // A move is offered only on the latest moment, and only to whoever controls the seat.
    const ready = !sending && !waiting.length && controls(pacer.game);
    const game = ready ? pacer.game : { ...pacer.game, legal_actions: [] };
    const scene = {
      game,
      original,
      records,
      story,
      ruleset,
      lookups,
      // What a bot does with the cards of somebody who has left is not theirs.
      people: cast(game.seats, hasLeft(game) ? null : game.you),
      live: true,
      turn,
      clock: !waiting.length && game.deadline && clock(game),
      anyTime: !feed.ended && surrender(game, send),
      choice: picked.turn === turn ? picked.choice : null,
      choose(choice) {
        picked = { turn, choice };
        draw();
      },
      act: (action) => send((seen) => act(seen, action)),
    };
    Object.assign(scene, coach.help(scene));
    const title = game.legal_actions.length ? `Your turn · ${ruleset.title}` : ruleset.title;
    const banners = game.view ? bannersFor(scene) : [];
    const news = banners.map(({ identity }) => identity).join();
    show(title, game.view ? table(scene, banners) : [watch.banner(), waitingRoom(scene, offer, send)]);
    settle({
      prompt: game.legal_actions.length > 0 && turn,
      // Each of these moves the controls, or puts others in their place.
      layout: JSON.stringify([game.status, game.you, news, !game.view && game.seats]),
      news,
    });
  }

  function settle(now) {
    if (signal.aborted) return;
    if (now.layout !== shown.layout || (now.prompt && now.prompt !== shown.prompt)) guard();
    // Scrolling would move the hand, so it is left out while the player has a move to make.
    if (now.news && now.news !== shown.news && !now.prompt) {
      document.querySelector(".banner").scrollIntoView({ block: "nearest" });
    }
    shown = now;
  }

  function bannersFor(scene) {
    const watchAgain = h("a.button", { href: links.game(id, { at: 1 }) }, "Watch the replay");
    return [
      watch.banner(),
      struckOut && struckOutBanner(scene.game, struckOut),
      standIn(scene, !feed.ended && (() => send(join))),
      scene.game.outcome && result(scene, again, watchAgain),
    ].filter(Boolean);
  }

  function table(scene, banners) {
    const { game } = scene;
    const skip = h("button.quiet", { key: "skip", onclick: () => pacer.skip() }, "Skip ahead");
    return tableLayout(
      tableHeading(
        game,
        ruleset,
        [game.you === null && "Watching"],
        [
          pacer.waiting.length > FAR_BEHIND && skip,
          !feed.ended && controls(game) && leaving(game, send),
        ],
      ),
      [banners, announcer(scene, first.version), ruleset.felt(scene)],
      [ruleset.panels(scene), storyPanel(scene)],
      { steady: !game.outcome },
    );
  }

  signal.addEventListener("abort", () => pacer.skip());
  watch.see([first]);
  // At version 1 not even the creator has sat down, which is not worth a flash of empty chairs.
  if (first.version === 1) await feed.reach(2);
  draw();
  every(1000, signal, draw);
  followNames(pacer, signal);
  if (isEntrant(first)) {
    whenStruckOut(first, signal, () => feed.ended).then((words) => (struckOut = words), report);
  }
  await feed.follow();
  const ended = pacer.waiting.at(-1)?.game ?? pacer.game;
  if (ended.status === "cancelled") dismiss(ended);
  if (isEntrant(ended)) {
    // The next round's check-in may have begun.
    while (pacer.waiting.length) await sleep(500, signal);
    await sleep(ended.view ? RESULT_SHOWN_MS : CALLED_OFF_SHOWN_MS, signal);
    go(links.tournament(ended.tournament));
  }
  if (ended.view) await followRematch(ended, signal, (heard) => (again = heard));
}

const isEntrant = (game) => game.tournament && (game.you !== null || keptSeat(game) >= 0);
const controls = (game) => game.seats[game.you]?.control === "player";

function surrender(game, send) {
  const action = game.anytime_actions.find(({ type }) => type === "surrender");
  const consequence =
    "You show your hand and take no more turns, but still share your side’s result.";
  return (
    action &&
    askFirst("Surrender", "Surrender?", consequence, () => send(() => actAnyTime(game, action)))
  );
}

function leaving({ practice }, send) {
  const consequence = practice
    ? "A bot takes your seat for good."
    : "A bot takes your seat for good, and its result counts as yours.";
  return askFirst("Leave", "Leave this game?", consequence, () => send(leave));
}
