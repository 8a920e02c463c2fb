// Numbers, times and lists as people say them.

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (rate) => `${Math.round(rate * 100)}%`;
export const number = (n) => String(n).replace("-", "−");
export const decimal = (n) => number(n.toFixed(1));
export const signed = (n) => (n > 0 ? `+${n}` : number(n));
export const day = (instant) => new Date(instant).toLocaleDateString("en", { dateStyle: "medium" });

/** `lose_won` as "Lose won". */
export const spelledOut = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS.at(-1);
  return count(Math.round(seconds / size), unit);
}

export const hence = (instant, now) =>
  `in ${duration(Math.max(1, (Date.parse(instant) - now) / 1000))}`;

/** An option's value. */
export const setting = (value) =>
  ({ true: "Yes", false: "No" })[value] ?? spelledOut(String(value));

export function ago(instant, now) {
  const seconds = (now - Date.parse(instant)) / 1000;
  if (seconds < 60) return "just now";
  return seconds < 7 * 86400 ? `${duration(seconds)} ago` : day(instant);
}

/** "A, B and C", as parts, so that the items may be elements. */
export function listed(items) {
  const joint = (place) => (place === items.length - 1 ? " and " : ", ");
  return items.flatMap((item, place) => (place ? [joint(place), item] : [item]));
}
