// The form for a new tournament.

import { post } from "../api/client.js";
import { rulesets } from "../games/index.js";
import { chosenOptions, optionsPanel } from "../lobby/options.js";
import { offers, usualSeats } from "../lobby/poster.js";
import { CLOCKS } from "../lobby/setup-page.js";
import { requirePlayer } from "../player/sign-in.js";
import { field, panel, select, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { go, links } from "../ui/links.js";
import { attempt } from "../ui/toasts.js";
import { duration } from "../ui/words.js";

const MOST_ROUNDS = 30;
const CHECK_INS = [60, 120, 300, 600, 1800, 3600, 86400].map((it) => [it, duration(it)]);

const numbers = (least, most) => [...Array(most + 1).keys()].slice(least).map((it) => [it, it]);
const tableOf = (offer) => ({ ruleset: offer.name, seats: usualSeats(offer), options: {} });

export async function newTournamentPage({ signal, kept, show }) {
  const offered = await offers(signal);
  let form = kept.form ?? {
    ...tableOf(offered[0]),
    name: "",
    rounds: 3,
    turn_seconds: 60,
    check_in_seconds: 300,
    visibility: "public",
    partners: "rotate",
    round_start: "automatic",
    starts_at: "",
  };
  const change = (changed) => {
    form = kept.form = { ...form, ...changed };
    draw();
  };

  function draw() {
    const offer = offered.find(({ name }) => name === form.ruleset);
    const table = { seats: Array(form.seats), options: form.options };
    const options = chosenOptions(offer, table);
    show(
      "New tournament",
      h(
        "form.page",
        { onsubmit: attempt(() => create(form, options)) },
        h("h1", "Host a tournament"),
        h(
          "div.columns",
          h("div.stack", format(offered, offer, options, form, change), conduct(form, change)),
          optionsPanel(offer, table, change),
        ),
        h("div.buttons", h("button.primary.large", "Create the tournament")),
      ),
    );
  }
  draw();
}

async function create(form, options) {
  await requirePlayer();
  const { id } = await post("/tournaments", {
    ...form,
    options,
    partners: options.teams ? form.partners : "rotate",
    starts_at: form.starts_at ? new Date(form.starts_at).toISOString() : undefined,
  }).catch((problem) => {
    if (problem.code !== "invalid_request") throw problem;
    const isLate = problem.detail.includes("starts_at");
    throw problem.saying(isLate ? "Choose a start in the coming year." : problem.detail);
  });
  go(links.tournament(id));
}

function format(offered, offer, options, form, change) {
  const choice = (name, choices) => select(choices, form[name], (it) => change({ [name]: it }));
  const games = offered.map(({ name }) => [name, rulesets.get(name).title]);
  const play = (chosen) => change(tableOf(offered.find(({ name }) => name === chosen)));
  return panel(
    "Tournament",
    h(
      "label.stacked",
      "Name of the tournament",
      h("input", {
        value: form.name,
        required: true,
        maxlength: 64,
        dir: "auto",
        placeholder: "Tuesday league night",
        oninput: ({ target }) => change({ name: target.value }),
      }),
    ),
    field("Game", "", select(games, form.ruleset, play)),
    field(
      "Players at a table",
      "Those left over sit out in turn, and get half a win.",
      choice("seats", numbers(offer.min_seats, offer.max_seats)),
    ),
    field("Rounds", "Everybody plays one game in each.", choice("rounds", numbers(1, MOST_ROUNDS))),
    options.teams &&
      field(
        "Partners",
        "A new partner in each round, or one for the whole night.",
        choice("partners", [
          ["rotate", "Rotating"],
          ["fixed", "Fixed"],
        ]),
      ),
  );
}

function conduct(form, change) {
  const choice = (name, choices) => select(choices, form[name], (it) => change({ [name]: it }));
  const either = (name, off, on) =>
    toggle(form[name] === on, (isOn) => change({ [name]: isOn ? on : off }));
  return panel(
    "Running it",
    field(
      "Time to check in",
      "After this a table starts, with bots for the absent.",
      choice("check_in_seconds", CHECK_INS),
    ),
    field(
      "Time for a turn",
      "After this, a bot moves for whoever is late.",
      choice("turn_seconds", CLOCKS),
    ),
    field(
      "I start each round",
      "Otherwise it starts when the last game is over.",
      either("round_start", "automatic", "host"),
    ),
    field(
      "Unlisted",
      "Only people with the link find it, and it is not rated.",
      either("visibility", "public", "unlisted"),
    ),
    h(
      "label.stacked",
      "Start by itself at",
      h("input", {
        type: "datetime-local",
        value: form.starts_at,
        oninput: ({ target }) => change({ starts_at: target.value }),
      }),
      h("small", "Leave it empty to start by hand."),
    ),
  );
}
