// The options of a new table. Each one's schema says what it may be, and what it needs.

import { field, panel, select, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { spelledOut } from "../ui/words.js";

/** Each option as `{ name, schema, value, barred, maximum }`, given the rest of the form. */
function settled(offer, form) {
  const seats = form.seats.length;
  const wanted = { ...offer.defaults[seats], ...form.options, seats };
  return Object.entries(offer.options).map(([name, schema]) => {
    const barred = Object.entries(schema["x-needs"] ?? {}).some(
      ([it, need]) => wanted[it] !== need,
    );
    const below = wanted[schema["x-below"]];
    const maximum = below ? below - 1 : schema.maximum;
    return { name, schema, value: barred ? false : wanted[name], barred, maximum };
  });
}

export const chosenOptions = (offer, form) =>
  Object.fromEntries(settled(offer, form).map(({ name, value }) => [name, value]));

export function optionsPanel(offer, form, change) {
  const row = (option) => {
    const choose = (value) => change({ options: { ...form.options, [option.name]: value } });
    return field(option.schema.title, option.schema.description, control(option, choose));
  };
  return panel("Options", settled(offer, form).map(row));
}

function control({ schema, value, barred, maximum }, choose) {
  if (schema.type === "boolean") return toggle(value, choose, barred);
  if (schema.enum) {
    return select(
      schema.enum.map((name) => [name, spelledOut(name)]),
      value,
      choose,
    );
  }
  return h("input", {
    type: "number",
    required: true,
    min: schema.minimum,
    max: maximum,
    value,
    oninput: ({ target }) => choose(target.value === "" ? "" : target.valueAsNumber),
  });
}
