// The controls of a replay.

import { select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** `beside` stands at the end of the controls. */
export function transport(head, beside) {
  const button = (kind, label, sign, onclick) =>
    h(`button.round.${kind}`, { onclick, "aria-label": label, title: label }, icon(sign));
  const [verb, sign] = head.playing ? ["Pause", "pause"] : ["Autoplay", "play"];
  return h(
    "div.transport",
    { role: "group", "aria-label": "Replay controls" },
    button("quiet.far", "To the start", "first", () => head.seek(0)),
    button("quiet", "Step back", "back", () => head.step(-1)),
    button("primary", verb, sign, () => head.toggle()),
    button("quiet", "Step forward", "forward", () => head.step(1)),
    button("quiet.far", "To the end", "last", () => head.seek(head.last)),
    h("input", {
      type: "range",
      max: head.last,
      value: head.place,
      "aria-label": "Moment",
      "aria-valuetext": `Step ${head.place} of ${head.last}`,
      oninput: (event) => head.seek(event.target.valueAsNumber),
    }),
    beside,
  );
}

export function roundChoice(head, rounds, step) {
  const current = rounds.findLastIndex(({ from }) => from <= head.frame.game.version);
  const choices = rounds.map(({ label }, place) => [place, label]);
  const jump = (chosen) => head.seek(head.frames.indexOf(rounds[chosen].opening));
  return select(choices, Math.max(0, current), jump, { "aria-label": step });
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
    // Keys that the focused control or the browser needs are left to it. A picker has ↑ and ↓.
    const taken = event.key === " " ? "select, dialog, button, summary" : "dialog";
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest(taken)) return;
    if (!(event.key in commands)) return;
    event.preventDefault();
    commands[event.key]();
  };
  document.addEventListener("keydown", onKey, { signal });
}
