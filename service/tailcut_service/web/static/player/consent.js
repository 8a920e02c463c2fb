// The page at which an app asks to play for somebody. It leaves only when a button is pressed.

import { get, request } from "../api/client.js";
import { h, render } from "../ui/dom.js";
import { guard } from "../ui/guard.js";
import { Reading } from "../ui/reading.js";
import { changes, me } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";
import { powersOfAnApp } from "./apps.js";
import { refreshPlayer, requirePlayer } from "./sign-in.js";

const ON_THIS_DEVICE = /^(127\.0\.0\.1|\[::1\]|localhost)(:\d+)?$|:$/;
const asked = { request: location.search.slice(1) };

const show = (...content) =>
  render(
    document.querySelector("main"),
    h(
      "div.page.consent",
      h(
        "p.brand",
        h("img", { src: "/static/art/icon.svg", alt: "", width: 28, height: 28 }),
        "Tailcut",
      ),
      h("div.panel", content),
    ),
  );

function showFault(advice, ...buttons) {
  show(
    h("h1", "This app cannot connect"),
    h("p", "Its request is not right, and nothing has been shared. Its author can fix this:"),
    h("p.complaint", advice),
    h("div.buttons", buttons, h("a.button", { href: "/" }, "Go to Tailcut")),
  );
}

function ask({ destination, client_id: ownName, fault, refusal_url: refusalUrl }) {
  const refuse = () => location.replace(refusalUrl);
  if (fault) return showFault(fault, h("button", { onclick: refuse }, `Back to ${destination}`));
  const allow = attempt(async () => {
    await requirePlayer();
    location.replace((await request("POST", "/me/consent", { body: asked })).url);
  });
  const player = me.get();
  show(
    h("h1", "Let ", h("span.destination", destination), " play for you?"),
    h(
      "p.aside",
      ON_THIS_DEVICE.test(destination) && "That is a program on this device. ",
      "It calls itself “",
      h("bdi", ownName),
      "”, which nobody has checked. Go on only if you have just come from it.",
    ),
    powersOfAnApp(),
    player
      ? h("p", "You are ", h("strong", h("bdi", player.name)), ".")
      : h("p", "Next you choose a name, or say that you already play here."),
    h(
      "div.buttons",
      h("button", { onclick: refuse }, "Cancel"),
      h("button.primary", { onclick: allow }, "Allow"),
    ),
  );
}

// A click that was meant for another window must not land on Allow.
addEventListener("focus", guard);
document.addEventListener("visibilitychange", guard);
const reading = new Reading(new AbortController().signal, () => {
  if (reading.failure) show(h("h1", "That did not work"), reading.failure);
});
await reading.start(async (signal) => {
  await refreshPlayer();
  try {
    const question = await get("/consent", asked, signal);
    changes.addEventListener("change", () => ask(question));
    guard();
    ask(question);
  } catch (problem) {
    if (problem.code !== "invalid_request") throw problem;
    showFault(problem.detail);
  }
});
