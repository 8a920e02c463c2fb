// The settings dialog: the table's looks and pace, and the player's name, devices and apps.

import { get, request } from "../api/client.js";
import { field, select, toggle } from "../ui/controls.js";
import { confirmed, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { Reading } from "../ui/reading.js";
import { fourColours, me, pace } from "../ui/stored.js";
import { attempt, notify } from "../ui/toasts.js";
import { apps } from "./apps.js";
import { devices } from "./devices.js";
import { aboutName, nameInput, refreshPlayer, signIn } from "./sign-in.js";

const PACES = [
  [1.6, "Relaxed"],
  [1, "Steady"],
  [0.4, "Brisk"],
  [0, "Instant"],
];

export function openSettings() {
  let tokens = [];
  let reading;
  const readTokens = async (signal) => {
    [{ items: tokens }] = await Promise.all([get("/me/tokens", {}, signal), refreshPlayer()]);
  };
  const reload = () => reading.start(readTokens);
  const tokenLists = () => {
    const scoped = (scope) => tokens.filter((it) => it.scope === scope);
    return reading.failure ?? [devices(scoped("account"), reload), apps(scoped("play"), reload)];
  };
  return openDialog("Settings", ({ close, redraw, signal }) => {
    if (me.get() && !reading) {
      reading = new Reading(signal, redraw);
      reload();
    }
    const keep = (setting) => (value) => {
      setting.set(value);
      redraw();
    };
    const comeBack = async () => {
      close();
      if (await signIn({ returning: true })) location.reload();
    };
    return [
      field("Pace", "How long each move stays on show.", select(PACES, pace.get(), keep(pace))),
      field(
        "Four colours",
        "Blue diamonds and green clubs.",
        toggle(fourColours.get(), keep(fourColours)),
      ),
      me.get()
        ? account(close, tokenLists())
        : h("button", { onclick: comeBack }, "I already play here"),
    ];
  });
}

function account(close, tokenLists) {
  const rename = attempt(async ({ target: form }) => {
    const body = { name: form.player.value.trim() };
    const { name } = await request("PATCH", "/me", { body }).catch(aboutName);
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
      "form.inline",
      { onsubmit: rename },
      h("label.stacked", "Your name", nameInput({ value: me.get().name })),
      h("button", "Rename"),
    ),
    tokenLists,
    h(
      "div.buttons.apart",
      h("a", { href: links.player(me.get().id) }, "Your record"),
      h("button.quiet", { onclick: erase }, "Erase my name"),
    ),
  ];
}
