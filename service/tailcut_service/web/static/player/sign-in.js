// Becoming a player: a new one takes a name, and one from another device a code.

import { get, post, request } from "../api/client.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { me, signedOut } from "../ui/stored.js";
import { attempt, notify, report } from "../ui/toasts.js";
import { codeInput, isRecoveryCode, tellOfRecovery } from "./recovery.js";

const BROWSERS = { Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" };
const SYSTEMS = ["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"];

let newToken = null;

/** Whether this tab made a new player, who has this token. */
export const registeredHere = (token) => token === newToken;

/** Resolves to this browser's player, after asking for a name if there is none yet. */
export async function requirePlayer() {
  if (!me.get()) await signIn();
  if (!me.get()) throw new DOMException("No name was given.", "AbortError");
  return me.get();
}

/** Another device may have changed the name, asked for a reset, or signed this one out. */
export async function refreshPlayer() {
  const known = me.get();
  try {
    if (!known) return;
    const { name, recovery_resets: resets, suspended } = await get("/me");
    const fresh = { ...known, name, resets, suspended };
    const hasChanged = JSON.stringify(fresh) !== JSON.stringify(known);
    if (hasChanged && me.get()?.token === known.token) me.set(fresh);
  } catch (problem) {
    // The masthead tells of a lost connection and of a device that is signed out.
    if (!problem.passing && problem.code !== "unauthenticated") report(problem);
  }
}

export const nameInput = (props) =>
  h("input", { name: "player", required: true, autocomplete: "nickname", dir: "auto", ...props });

/** What the API says of a bad name is fit for players. */
export function aboutName(problem) {
  throw problem.code === "invalid_request" ? problem.saying(problem.detail) : problem;
}

/** Asks for a name, or for a code if the player is `returning`. Resolves to whether it got either. */
export async function signIn({ returning = signedOut.get() } = {}) {
  const mayRegister = !me.get();
  let needsKey = false;
  let code;
  const isIn = await openDialog("Who is playing?", ({ close, redraw }) => {
    const submit = (task) => ({
      key: returning,
      onsubmit: attempt(({ target: form }) => task(form).then(() => close(true))),
    });
    const onclick = ({ target }) => {
      const dialog = target.closest("dialog");
      returning = !returning;
      redraw();
      dialog.querySelector("input").focus();
    };
    const buttons = (other) =>
      h(
        "div.buttons.apart",
        mayRegister && h("button.quiet", { type: "button", onclick }, other),
        h("button.primary", "Continue"),
      );
    const askForKey = (form) => {
      needsKey = true;
      redraw();
      form.key.focus();
    };
    if (returning) {
      return h(
        "form.stack",
        submit((form) => trade(form.code.value).then(() => (code = form.code.value))),
        h("label.stacked", "Link code or recovery code", codeInput({ autofocus: true })),
        h(
          "p.aside",
          "On the device that knows you, open Settings and press “Link a device”. A recovery code signs all your other devices out.",
        ),
        buttons("I am new here"),
      );
    }
    const keyInput = h("input", { name: "key", type: "password", required: true });
    return h(
      "form.stack",
      submit((form) => register(form, askForKey)),
      h("label.stacked", "Your name", nameInput({ autofocus: true })),
      needsKey && h("label.stacked", "Registration key", keyInput),
      h(
        "p.aside",
        "Others at the table will see it. There is no password: this browser remembers you.",
      ),
      buttons("I already play here"),
    );
  });
  if (code) await welcomeBack(code);
  return Boolean(isIn);
}

async function register(form, askForKey) {
  const key = form.key?.value.trim().normalize();
  // A header holds bytes, one to a character.
  const headers = key && {
    "Registration-Key": String.fromCharCode(...new TextEncoder().encode(key)),
  };
  try {
    const body = { name: form.player.value.trim(), label: deviceName() };
    const player = await request("POST", "/players", { body, headers });
    newToken = player.token;
    remember(player);
  } catch (problem) {
    if (problem.code !== "unauthenticated") aboutName(problem);
    askForKey(form);
    const aboutKey = key ? "That key is not right." : "This server is by invitation.";
    throw problem.saying(`${aboutKey} Ask whoever runs it for the key.`);
  }
}

function deviceName() {
  const { userAgent } = navigator;
  const browser = BROWSERS[Object.keys(BROWSERS).find((it) => userAgent.includes(it))];
  const system = SYSTEMS.find((it) => userAgent.includes(it));
  return [browser ?? "A browser", system].filter(Boolean).join(" on ");
}

/** Makes this browser the player whose code it is, in place of any that it had. */
export async function trade(code) {
  const former = me.get()?.token;
  remember(await post("/tokens", { code, label: deviceName() }));
  if (!former) return;
  // A token that nobody holds would stay in the former player's list, and pass for a way back in.
  await request("DELETE", "/me/tokens/current", { token: former }).catch((problem) => {
    if (problem.code !== "unauthenticated") report(problem);
  });
}

/** Says what trading a code has done. */
export async function welcomeBack(code) {
  if (isRecoveryCode(code)) await tellOfRecovery();
  else notify(`You are playing as ${me.get().name}.`);
}

function remember({ id, name, token }) {
  signedOut.set(false);
  me.set({ id, name, token });
}
