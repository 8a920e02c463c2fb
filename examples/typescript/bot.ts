// Plays a game of Snoozer. Run: npm install && npm run build && node bot.js http://127.0.0.1:8000

import createClient from "openapi-fetch";

import type { paths } from "./api.js";

function ok<T>({ data, error }: { data?: T; error?: { detail: string } }): T {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

const baseUrl = process.argv[2];
const body = { name: "TypeScript example", bot: true };
const { token } = ok(await createClient<paths>({ baseUrl }).POST("/v1/players", { body }));
const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

let game = ok(
  await api.POST("/v1/games", {
    body: { ruleset: "snoozer", seats: ["me", "bot", "bot", "bot"], options: { target: 30 } },
  }),
);
const path = { id: game.id };
while (!game.outcome) {
  const [action] = game.legal_actions;
  game = ok(
    action
      ? await api.POST("/v1/games/{id}/actions", { params: { path }, body: action })
      : await api.GET("/v1/games/{id}", { params: { path, query: { wait: 30 } } }),
  );
}
// The ruleset tells the compiler which view and which options these are.
if (game.ruleset === "snoozer") console.log(game.id, game.view?.totals, game.options.target);
