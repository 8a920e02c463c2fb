// The controls of a replay.

import { select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** `rounds` are the frames at which one begins. */
export function transport(head, rounds, viewerChoice) {
  const button = (label, sign, onclick) =>
    h("button.quiet.round", { onclick, "aria-label": label, title: label }, icon(sign));
  const { version } = head.frame.record;
  const round = Math.max(
    0,
    rounds.findLastIndex((frame) => frame.record.version <= version),
  );
  const jump = (chosen) => head.seek(head.frames.indexOf(rounds[chosen]));
  const choices = rounds.map((_, place) => [place, `Round ${place + 1}`]);
  return h(
    "div.transport",
    { role: "group", "aria-label": "Replay controls" },
    h("input", {
      type: "range",
      max: head.last,
      value: head.place,
      "aria-label": "Moment",
      "aria-valuetext": `Step ${head.place} of ${head.last}`,
      oninput: (event) => head.seek(event.target.valueAsNumber),
    }),
    h(
      "div.steps",
      button("To the start", "first", () => head.seek(0)),
      button("Step back", "back", () => head.step(-1)),
      h(
        "button.primary.round",
        { onclick: () => head.toggle(), "aria-label": head.playing ? "Pause" : "Autoplay" },
        icon(head.playing ? "pause" : "play"),
      ),
      button("Step forward", "forward", () => head.step(1)),
      button("To the end", "last", () => head.seek(head.last)),
    ),
    h(
      "div.filters",
      rounds.length > 0 && select(choices, round, jump, { "aria-label": "Round" }),
      viewerChoice,
    ),
  );
}

export function listenForKeys(head, signal) {
  const commands = {
    ArrowLeft: () => head.step(-1),
    ArrowRight: () => head.step(1),
    Home: () => head.seek(0),
    End: () => head.seek(head.last),
    " ": () => head.toggle(),
  };
  const onKey = (event) => {
    // Keys that mean something to the focused control, or to the browser, are left to it.
    const taken = event.key === " " ? "select, dialog, button, summary" : "select, dialog, input";
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest(taken)) return;
    if (!(event.key in commands)) return;
    event.preventDefault();
    commands[event.key]();
  };
  document.addEventListener("keydown", onKey, { signal });
}
