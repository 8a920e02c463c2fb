// The settings dialog: the table's looks and pace, and the player's name, devices and apps.

import { get, request } from "../api/client.js";
import { field, select, toggle } from "../ui/controls.js";
import { confirmed, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { go, links } from "../ui/links.js";
import { fourColours, me, pace, signedOut } from "../ui/stored.js";
import { attempt, notify } from "../ui/toasts.js";
import { apps } from "./apps.js";
import { devices } from "./devices.js";
import { aboutName, nameInput, refreshPlayer, signIn } from "./sign-in.js";
import { mayReplacePlayer, signOut } from "./sign-out.js";

const PACES = [
  [1.6, "Relaxed"],
  [1, "Steady"],
  [0.4, "Brisk"],
  [0, "Instant"],
];
const ERASING = [
  "Your games stay, without your name, and you can never play as this player again.",
  "Waiting tables and tournaments that you host are called off. Your seats at other tables are freed, and bots take over those in play.",
  "All your devices and apps are signed out.",
].join(" ");

export function openSettings() {
  let tokens = [];
  let recovery;

  async function readTokens(signal) {
    if (!me.get()) return;
    [{ items: tokens }, recovery] = await Promise.all([
      get("/me/tokens", {}, signal),
      get("/me/recovery", {}, signal),
      refreshPlayer(),
    ]);
  }

  function tokenLists(reading) {
    const reload = () => reading.start(readTokens);
    const scoped = (scope) => tokens.filter((it) => it.scope === scope);
    return (
      reading.failure ?? [devices(scoped("account"), recovery, reload), apps(scoped("play"), reload)]
    );
  }

  function content({ close, redraw, reading }) {
    const keep = (setting) => (value) => {
      setting.set(value);
      redraw();
    };
    const comeBack = attempt(async () => {
      if (!(await mayReplacePlayer())) return;
      close();
      await signIn({ returning: true });
    });
    const enterCode = h("button", { onclick: comeBack }, "Enter a code");
    return [
      field("Pace", "How long each move stays on show.", select(PACES, pace.get(), keep(pace))),
      field(
        "Four colours",
        "Blue diamonds and green clubs.",
        toggle(fourColours.get(), keep(fourColours)),
      ),
      me.get()
        ? account(close, tokenLists(reading), enterCode)
        : [h("p.aside", "Do you already play here, on another device?"), enterCode],
    ];
  }

  return openDialog("Settings", content, readTokens);
}

function account(close, tokenLists, enterCode) {
  const rename = attempt(async ({ target: form }) => {
    const body = { name: form.player.value.trim() };
    const { name } = await request("PATCH", "/me", { body }).catch(aboutName);
    me.set({ ...me.get(), name });
    close();
    notify("Your name was changed.");
  });
  const erase = attempt(async () => {
    if (!(await confirmed("Erase your name?", ERASING, "Erase"))) return;
    await request("DELETE", "/me");
    me.set(null);
    signedOut.set(false);
    close();
    go(links.lobby());
    notify("Your name was erased.");
  });
  const leave = attempt(async () => (await signOut()) && close());
  return [
    h(
      "form.inline",
      { onsubmit: rename },
      h("label.stacked", "Your name", nameInput({ value: me.get().name })),
      h("button", "Rename"),
    ),
    tokenLists,
    h(
      "section.stack.devices",
      { "aria-label": "Change player" },
      h("h3", "Change player"),
      h("div.buttons", h("button", { onclick: leave }, "Sign out here"), enterCode),
    ),
    h(
      "div.buttons.apart",
      h("a", { href: links.player(me.get().id) }, "Your record"),
      h("button.quiet", { onclick: erase }, "Erase my name"),
    ),
  ];
}
