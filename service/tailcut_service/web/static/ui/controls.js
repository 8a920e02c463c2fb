// Pieces that many pages share.

import { h } from "./dom.js";

/** `choices` are pairs of a value and its label. The value keeps its type. */
export function select(choices, chosen, choose, props = {}) {
  const onchange = ({ target }) => {
    const [value] = choices[target.selectedIndex];
    // It names what is on show, so it moves on only when the page is drawn again.
    target.value = String(chosen);
    choose(value);
  };
  const options = choices.map(([value, label]) => h("option", { value: String(value) }, label));
  return h("select", { ...props, value: String(chosen), onchange }, options);
}

/** Radio buttons that look like one bar. */
export function segments(name, choices, chosen, choose) {
  const segment = ([value, label]) =>
    h(
      "label",
      h("input", { type: "radio", name, checked: value === chosen, onchange: () => choose(value) }),
      h("span", label),
    );
  return h("div.segments", { role: "radiogroup", "aria-label": name }, choices.map(segment));
}

export const toggle = (checked, change, disabled = false) =>
  h("input.switch", {
    type: "checkbox",
    role: "switch",
    checked,
    disabled,
    onchange: (event) => change(event.target.checked),
  });

/** A control with its title and explanation. */
export const field = (title, explanation, control) =>
  h("label.field", h("span", h("strong", title), h("small", explanation)), control);

export const panel = (title, ...content) =>
  h("section.panel", { key: title, "aria-label": title }, h("h2", title), content);

export const empty = (...advice) => h("p.empty", advice);

export function dataTable(headings, rows) {
  const head = h(
    "tr",
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const row = ([first, ...cells]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      cells.map((cell) => h("td", cell)),
    );
  return h("table.data", h("thead", head), h("tbody", rows.map(row)));
}
