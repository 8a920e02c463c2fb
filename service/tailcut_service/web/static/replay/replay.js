// An ended game, at any moment and through any seat's eyes.

import { get, getAll } from "../api/client.js";
import { Original } from "../fork/original.js";
import { playFromHere, playFromHereButton } from "../fork/play-from-here.js";
import { showClosedTable } from "../live/waiting-room.js";
import { dismiss } from "../lobby/news.js";
import { ownCheck } from "../proof/own-check.js";
import { tableHeading, tableLayout } from "../table/frame.js";
import { cast, hasLeft } from "../table/people.js";
import { followRematch, result } from "../table/result.js";
import { sentence, steps, storyPanel } from "../table/story.js";
import { panel, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { absolute, links } from "../ui/links.js";
import { Reading } from "../ui/reading.js";
import { throttled } from "../ui/time.js";
import { copyLink } from "../ui/toasts.js";
import { Analyst, cardValue } from "./analysis.js";
import { auditPanel, failedAudit, isSound } from "./audit.js";
import { Playhead } from "./playhead.js";
import { Review } from "./review.js";
import { listenForKeys, roundChoice, transport } from "./transport.js";

// Browsers refuse a page that rewrites its address at every step of a slider.
const ADDRESS_EVERY_MS = 300;

export async function replay(page, ended, ruleset) {
  const { id, query, signal, show, refine } = page;
  const reader = { game: ended, ruleset, people: cast(ended.seats, hasLeft(ended) ? null : ended.you) };
  if (ended.status === "cancelled") dismiss(ended);
  if (!ended.view) return showClosedTable(page, reader);
  const viewers = [
    ["all", "All cards"],
    ...reader.people.names.map((name, seat) => [String(seat), `${name}’s view`]),
    ["spectator", "Spectator’s view"],
  ];
  const [viewer] = viewers.find(([value]) => value === query.viewer) ?? viewers[0];
  const [everything, scores, audit] = await Promise.all([
    getAll(`/games/${id}/replay`, { viewer, story: true }, signal),
    get(`/games/${id}/scores`, {}, signal),
    get(`/games/${id}/audit`, {}, signal),
  ]);
  const records = everything.map((frame) => frame.record);
  const story = steps(everything.flatMap((frame) => frame.story));
  // The seating has nothing to look at, so the replay opens with the first deal, or a fork's start.
  const dealt = records.findIndex(({ event }) => event.type === "Dealt");
  const frames = everything.slice(dealt).filter(({ game }) => game.view);
  const rounds = ruleset.rounds(frames);
  const link = () => links.game(id, { at: head.frame.record.version, viewer });
  const readdress = throttled(ADDRESS_EVERY_MS, () => page.readdress(link()));
  const at = query.at ?? rounds[query.round - 1]?.opening.record.version;
  const head = new Playhead(frames, Number(at), ruleset.pauses, signal, () => {
    readdress();
    analyst.look();
    draw();
  });
  const onShow = [...ended.seats.keys()].filter((seat) => ["all", String(seat)].includes(viewer));
  const analyst = new Analyst(ended, head, onShow, signal, draw);
  const review = new Review(ended, onShow, signal, draw);
  const original = new Original(ended, signal, draw);
  const checking = new Reading(signal, draw);
  let again;
  let own = { checks: [] };

  // What the reader may do with a mistake.
  const choices = {
    look({ seat, version }) {
      if (onShow.includes(seat)) head.seekVersion(version);
      else refine({ at: version, viewer: seat });
      document.querySelector(".table-middle").scrollIntoView({ block: "nearest" });
    },
    playOn: ({ seat }, game) => playFromHere(reader, game, seat),
  };

  function draw() {
    const { game, record } = head.frame;
    const scene = {
      game,
      ruleset,
      people: cast(game.seats, null),
      records: records.slice(0, record.version),
      story: story.filter(({ version }) => version <= record.version),
      worth: (seat, code) => analyst.current?.seat === seat && cardValue(analyst.current, code),
    };
    const told = steps(head.frame.story);
    scene.caption = sentence(told.findLast(({ depth }) => depth < 2) ?? told[0], scene);
    const sound = isSound(audit, own);
    const see = (other) => refine({ at: record.version, viewer: other });
    const playOn = () => playFromHere(reader, game, game.you ?? ended.you ?? game.turn[0] ?? 0);
    const share = { onclick: () => copyLink(absolute(link())), title: "Link to this moment" };
    const heading = [
      tableHeading(ended, ruleset, ["Replay"], h("button.quiet", share, icon("link"), "Link")),
      h(
        "div.vantage",
        roundChoice(head, rounds, ruleset.step),
        select(viewers, viewer, see, { "aria-label": "Whose view" }),
      ),
    ];
    show(
      `Replay · ${ruleset.title}`,
      !sound && failedAudit(id, audit, own),
      tableLayout(
        heading,
        [ruleset.felt(scene), transport(head, sound && playFromHereButton(playOn, game.outcome))],
        [
          sound && result({ ...reader, story, original }, again),
          panel(
            "Best moves",
            h("div.analysis", analyst.values(scene), review.list(scene, head.frames, choices)),
          ),
          panel("How it went", ruleset.history(scores, scene)),
          storyPanel(scene),
          ruleset.panels(scene),
          sound && auditPanel(id, audit, own, checking.failure),
        ],
      ),
    );
  }

  listenForKeys(head, signal);
  draw();
  analyst.look();
  review.resume();
  await checking.start(async () => {
    own = await ownCheck(ended, ruleset, signal);
    if (!isSound(audit, own)) scrollTo(0, 0);
  });
  await followRematch(ended, signal, (heard) => {
    again = heard;
    draw();
  });
}
