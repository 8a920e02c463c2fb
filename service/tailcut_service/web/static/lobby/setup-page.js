// The form for a new table. The seats, bots and options all come from `/rulesets`.

import { createGame } from "../api/moves.js";
import { notFound } from "../api/problems.js";
import { rulesets } from "../games/index.js";
import { pickGuest } from "../player/guest-picker.js";
import { rulesButton } from "../table/frame.js";
import { field, panel, segments, select, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/toasts.js";
import { duration, spelledOut } from "../ui/words.js";
import { goToTable } from "./create.js";
import { chosenOptions, optionsPanel } from "./options.js";
import { offers, usualSeats } from "./poster.js";

export const CLOCKS = [15, 30, 60, 300, 3600, 86400, 604800].map((seconds) => [
  seconds,
  duration(seconds),
]);

export async function setupPage({ id, signal, kept, show }) {
  const offer = (await offers(signal)).find(({ name }) => name === id);
  if (!offer) throw notFound();
  const ruleset = rulesets.get(id);
  // `options` holds only what the player changed, so the rest follow the number of seats.
  // `guests` has the names of the players whose ids are among the `seats`.
  let form = kept.form ?? {
    seats: resized(["me"], usualSeats(offer)),
    guests: {},
    options: {},
    turn_seconds: 86400,
    visibility: "public",
    seed: "",
  };
  const change = (changed) => {
    form = kept.form = { ...form, ...changed };
    draw();
  };
  const onsubmit = attempt(() => {
    const options = chosenOptions(offer, form);
    return goToTable(() =>
      createGame({ ...form, ruleset: id, options, seed: form.seed || undefined, guests: undefined }),
    );
  });
  const draw = () =>
    show(
      `New table · ${ruleset.title}`,
      h(
        "form.page",
        { onsubmit },
        h(
          "div.title-row",
          h("h1", `A table for ${ruleset.title}`),
          rulesButton(id, { seats: form.seats, options: chosenOptions(offer, form) }),
        ),
        h(
          "div.columns",
          h("div.stack", seating(offer, form, change), conduct(form, change)),
          optionsPanel(offer, form, change),
        ),
        h("div.buttons", h("button.primary.large", "Create the table")),
      ),
    );
  draw();
}

/** If the player's own seat goes, they take the last that is left. */
function resized(seats, length) {
  const kept = Array.from({ length }, (_, seat) => seats[seat] ?? "open");
  return seats.indexOf("me") < length ? kept : kept.with(-1, "me");
}

function seating({ min_seats, max_seats, bots }, { seats, guests }, change) {
  const sizes = [...Array(max_seats + 1).keys()].slice(min_seats).map((size) => [size, size]);
  const kinds = [
    ["me", "Me"],
    ["open", "A person"],
    ["invite", "Invite by name…"],
    ...bots.map((bot) => [bot, `${spelledOut(bot.replace("bot:", ""))} bot`]),
  ];
  const kindsFor = (kind) => (kind in guests ? [...kinds, [kind, guests[kind]]] : kinds);
  const invite = (place) =>
    pickGuest(place, seats, ({ id, name }) =>
      change({ seats: seats.with(place, id), guests: { ...guests, [id]: name } }),
    );
  const seatAt = (place) => (kind) => {
    if (kind === "invite") return invite(place);
    const others = seats.map((other) => (kind === "me" && other === "me" ? "open" : other));
    change({ seats: others.with(place, kind) });
  };
  return panel(
    "Seats",
    segments("Number of seats", sizes, seats.length, (size) =>
      change({ seats: resized(seats, size) }),
    ),
    h(
      "div.seating",
      seats.map((kind, place) =>
        h("label.stacked", `Seat ${place + 1}`, select(kindsFor(kind), kind, seatAt(place))),
      ),
    ),
    !seats.includes("me") && h("p", "You have no seat, so you will host this table and watch."),
    h(
      "p.aside",
      "People join by a link, or are invited by name. Search bots are the strong ones, heuristic bots go by rules of thumb, and random ones play anything legal.",
    ),
  );
}

function conduct({ turn_seconds, visibility, seed }, change) {
  return panel(
    "Table",
    field(
      "Time for a turn",
      "After this, a bot moves for whoever is late.",
      select(CLOCKS, turn_seconds, (seconds) => change({ turn_seconds: seconds })),
    ),
    field(
      "Unlisted",
      "Only people with the link find it, and it is not rated.",
      toggle(visibility === "unlisted", (on) => change({ visibility: on ? "unlisted" : "public" })),
    ),
    field(
      "Practice seed",
      "The same text always gives the same deals. Not rated.",
      h("input", {
        value: seed,
        placeholder: "None",
        oninput: (event) => change({ seed: event.target.value }),
      }),
    ),
  );
}
