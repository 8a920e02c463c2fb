// The settings dialog: the table's looks and pace, and the player's name.

import { request } from "../api/client.js";
import { field, select, toggle } from "../ui/controls.js";
import { confirmed, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { attempt, notify } from "../ui/notices.js";
import { fourColours, me, pace } from "../ui/stored.js";
import { nameInput } from "./register.js";

const PACES = [
  [1.6, "Relaxed"],
  [1, "Steady"],
  [0.4, "Brisk"],
  [0, "Instant"],
];

export function openSettings() {
  return openDialog("Settings", ({ close }) => [
    field("Pace", "How long each move stays on show.", select(PACES, pace.get(), pace.set)),
    field(
      "Four colours",
      "Blue diamonds and green clubs.",
      toggle(fourColours.get(), fourColours.set),
    ),
    me.get() && account(close),
  ]);
}

function account(close) {
  const rename = attempt(async ({ target: form }) => {
    const { name } = await request("PATCH", "/me", { body: { name: form.player.value.trim() } });
    me.set({ ...me.get(), name });
    close();
    notify("Your name was changed.");
  });
  const erase = attempt(async () => {
    const warning = "Your games stay, without your name. You can never play as this player again.";
    if (!(await confirmed("Erase your name?", warning, "Erase"))) return;
    await request("DELETE", "/me");
    me.set(null);
    location.assign("/");
  });
  return [
    h(
      "form.rename",
      { onsubmit: rename },
      h("label.stacked", "Your name", nameInput({ value: me.get().name })),
      h("button", "Rename"),
    ),
    h(
      "div.buttons.apart",
      h("a", { href: links.player(me.get().id) }, "Your record"),
      h("button.quiet", { onclick: erase }, "Erase my name"),
    ),
  ];
}
