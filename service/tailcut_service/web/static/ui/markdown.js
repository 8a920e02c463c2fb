// The part of Markdown in which rules are written. Whatever else it is given stays text.

import { dataTable } from "./controls.js";
import { h } from "./dom.js";

const ITEM = /^(-|\d+\.) /;

const inline = (text) =>
  text.split("**").map((part, place) => (place % 2 ? h("b", part) : part));

const cells = (line) =>
  line
    .split("|")
    .slice(1, -1)
    .map((cell) => cell.trim());

function block(text) {
  const lines = text.split("\n");
  if (text.startsWith("## ")) return h("h3", text.slice(3));
  if (text.startsWith("|")) return dataTable(cells(lines[0]), lines.slice(2).map(cells));
  if (!ITEM.test(text)) return h("p", inline(text));
  const items = lines.map((line) => h("li", inline(line.replace(ITEM, ""))));
  return h(text.startsWith("-") ? "ul" : "ol", items);
}

export const markdown = (text) => text.trim().split("\n\n").map(block);
