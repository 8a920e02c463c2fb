// The form for a new table. The seats, bots and options all come from `/rulesets`.

import { Problem, get } from "../api/client.js";
import { rulesets } from "../games/index.js";
import { rulesButton } from "../table/frame.js";
import { field, panel, segments, select, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/notices.js";
import { duration, spelledOut } from "../ui/words.js";
import { setTable } from "./create.js";
import { usualSeats } from "./lobby-page.js";

const CLOCKS = [15, 30, 60, 300, 3600, 86400, 604800].map((seconds) => [
  seconds,
  duration(seconds),
]);

export async function setupPage({ id, signal, show }) {
  const offer = (await get("/rulesets", {}, signal)).items.find(({ name }) => name === id);
  const ruleset = rulesets.get(id);
  if (!offer || !ruleset) {
    throw new Problem(404, {
      code: "not_found",
      detail: "No such game is played here. Pick one in the lobby.",
    });
  }
  // `options` holds only what the player changed, so the rest follow the number of seats.
  let form = {
    seats: resized(["me"], usualSeats(offer)),
    options: {},
    turn_seconds: 86400,
    visibility: "public",
    seed: "",
  };
  const change = (changed) => {
    form = { ...form, ...changed };
    draw();
  };
  const onsubmit = attempt(() => setTable({ ...form, ruleset: id, seed: form.seed || undefined }));
  const draw = () =>
    show(
      `New table · ${ruleset.title}`,
      h(
        "form.page",
        { onsubmit },
        h("div.title-row", h("h1", `A table for ${ruleset.title}`), rulesButton(ruleset)),
        h(
          "div.columns",
          h("div.stack", seating(offer, form, change), conduct(form, change)),
          options(offer, form, change),
        ),
        h("div.buttons", h("button.primary.large", "Create the table")),
      ),
    );
  draw();
}

const resized = (seats, length) => Array.from({ length }, (_, seat) => seats[seat] ?? "open");

function seating({ min_seats, max_seats, bots }, { seats }, change) {
  const sizes = [...Array(max_seats + 1).keys()].slice(min_seats).map((size) => [size, size]);
  const kinds = [
    ["me", "Me"],
    ["open", "A person"],
    ...bots.map((bot) => [bot, `${spelledOut(bot.replace("bot:", ""))} bot`]),
  ];
  const seatAt = (place) => (kind) => {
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
        h("label.stacked", `Seat ${place + 1}`, select(kinds, kind, seatAt(place))),
      ),
    ),
    h(
      "p.aside",
      "People join by a link. Heuristic bots play to win; random ones play anything legal.",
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

function options(offer, form, change) {
  const defaults = offer.defaults[form.seats.length];
  const option = ([name, schema]) => {
    const choose = (value) => {
      const changed = { ...form.options, [name]: value };
      if (value === defaults[name]) delete changed[name];
      change({ options: changed });
    };
    return field(
      schema.title,
      schema.description,
      control(schema, form.options[name] ?? defaults[name], choose),
    );
  };
  return panel("Options", Object.entries(offer.options).map(option));
}

function control(schema, value, choose) {
  if (schema.enum)
    return select(
      schema.enum.map((name) => [name, spelledOut(name)]),
      value,
      choose,
    );
  if (schema.type === "boolean") return toggle(value, choose);
  const oninput = ({ target }) => choose(target.value === "" ? "" : target.valueAsNumber);
  return h("input", {
    type: "number",
    required: true,
    min: schema.minimum,
    max: schema.maximum,
    value,
    oninput,
  });
}
