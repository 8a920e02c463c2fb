import { dataTable } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

export const rules = () => [
  h(
    "p",
    "Promise points, pick the trump suit, and then try to capture its scoring cards. The first side to reach the target wins. With teams, your partner sits opposite.",
  ),
  h("h3", "What scores"),
  h("p", "Eight trumps carry 36 points between them. Cards that were not dealt count for nobody."),
  dataTable(
    ["Trump", "A", "2", "J", "10", "3", "5", "9", "Joker"],
    [["Points", 1, 1, 1, 1, 3, 5, 9, 15]],
  ),
  h("h3", "A round"),
  h(
    "ol",
    h(
      "li",
      h("b", "Bid. "),
      "Everyone holds six cards and speaks once: pass, or beat the best bid so far. The dealer goes last, need only match it, and must bid if nobody else has.",
    ),
    h(
      "li",
      h("b", "Call trumps. "),
      "The top bidder chooses a suit and opens with one of its cards. After a full deal, everyone first throws away all but six cards.",
    ),
    h(
      "li",
      h("b", "Play six tricks. "),
      "Answer a trump with a trump. Answer another suit with that suit or a trump. Only if you cannot is any card allowed. The best trump takes the trick, or else the best card of the suit led, and its winner leads next.",
    ),
    h(
      "li",
      h("b", "Score. "),
      "Each side adds the points that it captured. A bidder who falls short subtracts them instead, unless the table chose another penalty.",
    ),
  ),
  h("h3", "The joker"),
  h("p", "It is the richest card and the weakest trump: even the 2 beats it. Aces are high."),
  h("h3", "A close finish"),
  h(
    "p",
    "When two sides pass the target together, that round’s cards are counted in the order shown above, and whoever gets there first wins.",
  ),
];
