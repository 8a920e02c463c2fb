// The addresses of the pages, which all live after the `#`.

import { guard } from "./guard.js";

/** `?a=1&b=2` from the values that are set, or nothing. */
export function queryString(values = {}) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const links = {
  lobby: () => "#/",
  setup: (ruleset) => `#/new/${ruleset}`,
  game: (id, moment) => `#/games/${id}${queryString(moment)}`,
  games: (filters) => `#/games${queryString(filters)}`,
  tournaments: () => "#/tournaments",
  newTournament: () => "#/tournaments/new",
  tournament: (id, view) => `#/tournaments/${id}${queryString(view)}`,
  player: (id) => `#/players/${id}`,
  link: (code) => `#/link/${code}`,
  stats: () => "#/stats",
  hands: (choice) => `#/hands${queryString(choice)}`,
  facts: (subject, filters) => `#/stats/${subject}${queryString(filters)}`,
};

export const absolute = (link) => new URL(link, location.href).href;

/** The old page stays for a moment, in which a second tap must not repeat what led here. */
export function go(link) {
  guard();
  location.hash = link;
}
