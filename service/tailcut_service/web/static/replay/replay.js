// An ended game, at any moment and through any seat's eyes.

import { get, getAll } from "../api/client.js";
import { waitingRoom } from "../live/waiting-room.js";
import { account, sentence } from "../table/account.js";
import { tableHeading, tableLayout } from "../table/frame.js";
import { cast } from "../table/people.js";
import { result } from "../table/result.js";
import { panel, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { absolute, links } from "../ui/links.js";
import { copyLink } from "../ui/notices.js";
import { auditPanel } from "./audit.js";
import { Playhead } from "./playhead.js";
import { listenForKeys, roundChoice, transport } from "./transport.js";

// Browsers refuse a page that rewrites its address at every step of a slider.
const ADDRESS_DELAY_MS = 250;

export async function replay({ id, query, signal, show, refine }, ended, ruleset) {
  const reader = { game: ended, ruleset, people: cast(ended.seats, ended.you) };
  if (!ended.view) return show(ruleset.title, waitingRoom(reader));
  const people = cast(ended.seats, null);
  const viewers = [
    ["all", "All cards"],
    ...people.names.map((name, seat) => [String(seat), `${name}’s view`]),
    ["spectator", "Spectator’s view"],
  ];
  const [viewer] = viewers.find(([value]) => value === query.viewer) ?? viewers[0];
  const [everything, scores, audit] = await Promise.all([
    getAll(`/games/${id}/replay`, { viewer }, signal),
    get(`/games/${id}/scores`, {}, signal),
    get(`/games/${id}/audit`, {}, signal),
  ]);
  const records = everything.map((frame) => frame.record);
  // The seating has nothing to look at, so the replay opens with the first cards.
  const frames = everything.slice(records.findIndex(({ event }) => event.type in ruleset.pauses));
  const rounds = ruleset.rounds(frames);
  const head = new Playhead(frames, Number(query.at), ruleset.pauses, signal, moved);
  const link = () => links.game(id, { at: head.frame.record.version, viewer });
  let addressTimer;

  function moved() {
    clearTimeout(addressTimer);
    addressTimer = setTimeout(
      () => signal.aborted || history.replaceState(null, "", link()),
      ADDRESS_DELAY_MS,
    );
    draw();
  }

  function draw() {
    const { game, record } = head.frame;
    const scene = { game, ruleset, people, records: records.slice(0, record.version) };
    scene.caption = sentence(record, scene);
    const see = (other) => refine({ viewer: other, at: record.version });
    const share = { onclick: () => copyLink(absolute(link())), title: "Link to this moment" };
    const heading = [
      tableHeading(ended, ruleset, ["Replay"], h("button.quiet", share, icon("link"), "Link")),
      h(
        "div.vantage",
        roundChoice(head, rounds),
        select(viewers, viewer, see, { "aria-label": "Whose view" }),
      ),
    ];
    show(
      `Replay · ${ruleset.title}`,
      tableLayout(
        heading,
        [ruleset.felt(scene), transport(head)],
        [
          result(ended, reader),
          panel("How it went", ruleset.history(scores, scene)),
          account(scene),
          ruleset.panels(scene),
          auditPanel(id, audit),
        ],
      ),
    );
  }

  listenForKeys(head, signal);
  draw();
}
