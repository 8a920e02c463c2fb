// What a Snoozer hand has been worth, with leads and partners beside it.

import { get, getAll } from "../api/client.js";
import { JOKER, SUIT_NAMES, chip, chips, suitSign } from "../cards/suits.js";
import { empty, panel, segments, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { Reading } from "../ui/reading.js";
import { count, decimal, spelledOut } from "../ui/words.js";
import { csvLink } from "./csv-link.js";
import { findPartners, partnersPanel } from "./partners.js";
import { rateChart } from "./rate-chart.js";

const RANKS = [..."AKQJT98765432"];
// The ranks that a holding writes as x.
const SMALL_RANKS = "234678TJ";
const PACK = [...Object.keys(SUIT_NAMES).flatMap((it) => RANKS.map((rank) => rank + it)), JOKER];
const [SIX, LARGEST_HAND, ALL_POINTS] = [6, 14, 36];
const TABLES = [
  ["teams", "Four, in teams", { teams: true }],
  ...[4, 5, 6, 7].map((seats) => [`${seats}`, `${seats}, each alone`, { seats, teams: false }]),
  ["any", "Any table", {}],
];

const length = ({ holding }) => holding.split("-").filter(Boolean).length;
/** Suits with like hands come first, and among them the longest. */
const mostTelling = (a, b) =>
  !a.hands - !b.hands || length(b) - length(a) || b.mean_points - a.mean_points;

export async function handsPage({ query, signal, show, refine, readdress }) {
  const [table, , filters] = TABLES.find(([name]) => name === query.table) ?? TABLES[0];
  const given = (query.cards ?? "").toUpperCase().replaceAll("10", "T").split(",");
  let cards = PACK.filter((code) => given.includes(code)).slice(0, LARGEST_HAND);
  let worth;
  let trump = SUIT_NAMES[query.trump] && query.trump;
  let showsAllPartners = false;
  const [leadsPanel, partners, example] = await Promise.all([
    leads(filters, signal),
    findPartners(signal),
    exampleHand(filters, signal),
  ]);
  const reading = new Reading(signal, draw);

  async function ask(asking) {
    if (cards.length < SIX) return;
    worth = await get("/stats/snoozer/hands", { ...filters, cards: cards.join() }, asking);
    trump ||= worth.suits.toSorted(mostTelling)[0].trump;
  }

  function choose(chosen) {
    cards = chosen;
    worth = trump = null;
    readdress(links.hands({ table, cards: cards.join() }));
    reading.start(ask);
    draw();
  }

  function draw() {
    const see = (suit) => {
      trump = suit;
      readdress(links.hands({ table, cards: cards.join(), trump }));
      draw();
    };
    const seat = (chosen) => refine({ table: chosen, cards: cards.join() });
    const unfold = () => {
      showsAllPartners = true;
      draw();
    };
    const isBlank = !cards.length || worth?.suits.every(({ hands }) => !hands);
    const missing = SIX - cards.length;
    const advice = missing > 0 ? `Pick ${count(missing, "more card")}.` : "Looking…";
    show(
      "Hand explorer",
      h(
        "div.page",
        h(
          "div.title-row",
          h("h1", "What is this hand worth?"),
          h("div.filters", select(TABLES, table, seat, { "aria-label": "Table" })),
        ),
        h(
          "p.aside",
          "Hands are alike if they have as many trumps, and the same ones of the Ace, King, Queen, 9, 5 and joker. These are observations of hands that won the bidding, not advice.",
        ),
        h(
          "div.columns",
          h(
            "div.stack",
            picker(cards, choose),
            panel(
              "Like hands",
              worth ? likeHands(worth, trump, see, filters) : (reading.failure ?? empty(advice)),
              isBlank &&
                example &&
                h("button.more", { onclick: () => choose(example) }, "Try a hand that has been played"),
            ),
          ),
          h("div.stack", leadsPanel, partnersPanel(partners, !showsAllPartners && unfold)),
        ),
      ),
    );
  }

  draw();
  await reading.start(ask);
}

/** Six cards like those of the latest bidder at such a table, or null if there has been none. */
async function exampleHand(filters, signal) {
  const query = { ...filters, full_deal: false, limit: 1 };
  const [fact] = (await get("/stats/snoozer/facts", query, signal)).items;
  if (!fact) return null;
  const small = [...SMALL_RANKS];
  const trumps = fact.holding
    .split("-")
    .map((rank) => (rank === JOKER ? JOKER : (rank === "x" ? small.pop() : rank) + fact.trump));
  const sides = [...SMALL_RANKS].flatMap((rank) =>
    Object.keys(SUIT_NAMES).flatMap((suit) => (suit === fact.trump ? [] : rank + suit)),
  );
  const hand = [...trumps, ...sides].slice(0, SIX);
  return PACK.filter((code) => hand.includes(code));
}

function picker(cards, choose) {
  const button = (code) => {
    const picked = cards.includes(code);
    const onclick = () => choose(PACK.filter((it) => (it === code) !== cards.includes(it)));
    const disabled = !picked && cards.length === LARGEST_HAND;
    return h("button", { onclick, disabled, "aria-pressed": picked }, chip(code));
  };
  return panel(
    "Your cards",
    h("div.pack", PACK.map(button)),
    h(
      "div.title-row",
      cards.length ? chips(cards) : h("p.aside", "Pick six, or more for a full deal."),
      cards.length > 0 && h("button.quiet", { onclick: () => choose([]) }, "Clear"),
    ),
  );
}

function likeHands({ suits, full_deal }, trump, see, filters) {
  const { holding, hands, mean_points, points, bids } = suits.find((it) => it.trump === trump);
  const label = (it) =>
    h(
      "b.trump-choice",
      h("i.token", suitSign(it.trump)),
      h("i.unseen", SUIT_NAMES[it.trump]),
      ` ${it.hands ? decimal(it.mean_points) : "–"}`,
    );
  const link = (more) => links.facts("snoozer", { ...filters, full_deal, holding, ...more });
  const choices = suits.map((it) => [it.trump, label(it)]);
  const none = holding ? "No hand like it has been played yet." : "It holds no such trump.";
  // Between two scores that were taken, every bid would have fared the same.
  const steps = bids.filter(({ bid }) => points.some((it) => it.points === bid));
  return [
    segments("Trumps, with the mean points", choices, trump, see),
    !hands && empty(none),
    hands > 0 && [
      h(
        "p",
        `${spelledOut(SUIT_NAMES[trump])} as trumps: `,
        h("a", { href: link() }, count(hands, "like hand")),
        ` took ${decimal(mean_points)} points on average.`,
      ),
      spread(points, (taken) => link({ points_won: taken })),
      steps.length > 0 &&
        rateChart(steps, {
          headings: ["Bid", "Would make", "Hands"],
          rate: "made_rate",
          size: "made",
          label: ({ bid }) => bid,
          link: ({ bid }) => link({ points_won_min: bid }),
        }),
    ],
  ];
}

function spread(taken, link) {
  const most = Math.max(...taken.map(({ hands }) => hands));
  const bar = ({ points, hands }) => {
    const title = `${count(hands, "hand")} took ${count(points, "point")}`;
    const vars = { column: points + 1, share: hands / most };
    return h("a", { href: link(points), title, "aria-label": title, vars });
  };
  return h(
    "div.spread",
    { role: "group", "aria-label": "Points taken" },
    h("div.bars", taken.map(bar)),
    h("span.scale", h("span", "0"), h("span", "Points taken"), h("span", ALL_POINTS)),
  );
}

async function leads(filters, signal) {
  const query = { ...filters, group_by: "lead" };
  const items = await getAll("/stats/snoozer", query, signal);
  const order = [...RANKS, JOKER];
  items.sort((a, b) => order.indexOf(a.lead) - order.indexOf(b.lead));
  const chart = rateChart(items, {
    headings: ["Lead", "Made", "Rounds"],
    rate: "made_rate",
    size: "rounds",
    label: ({ lead }) => ({ T: "10", [JOKER]: "Joker" })[lead] ?? lead,
    link: ({ lead }) => links.facts("snoozer", { ...filters, lead }),
  });
  return panel(
    "Bids made, by opening lead",
    chart,
    items.length > 0 && csvLink("/stats/snoozer", query),
  );
}
