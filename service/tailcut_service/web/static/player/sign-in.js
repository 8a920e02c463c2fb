// Becoming a player: a new one takes a name, and one from another device a code.

import { get, post, request } from "../api/client.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { attempt, notify, report } from "../ui/toasts.js";

const BROWSERS = { Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" };
const SYSTEMS = ["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"];

/** Resolves to this browser's player, after asking for a name if there is none yet. */
export async function requirePlayer() {
  const player = me.get() ?? (await signIn());
  if (!player) throw new DOMException("No name was given.", "AbortError");
  return player;
}

/** Another device may have changed the name, asked for a reset, or signed this one out. */
export async function refreshPlayer() {
  const known = me.get();
  try {
    if (!known) return;
    const { name, recovery_resets: resets } = await get("/me");
    const fresh = { ...known, name, resets };
    const hasChanged = JSON.stringify(fresh) !== JSON.stringify(known);
    if (hasChanged && me.get()?.token === known.token) me.set(fresh);
  } catch (problem) {
    if (!problem.passing) report(problem);
  }
}

export const nameInput = (props) =>
  h("input", { name: "player", required: true, autocomplete: "nickname", dir: "auto", ...props });

/** What the API says of a bad name is fit for players. */
export function aboutName(problem) {
  throw problem.code === "invalid_request" ? problem.saying(problem.detail) : problem;
}

export const codeInput = () =>
  h("input", {
    name: "code",
    required: true,
    maxlength: 200,
    autocomplete: "one-time-code",
    autocapitalize: "characters",
    spellcheck: "false",
  });

export function signIn({ returning = false } = {}) {
  let needsKey = false;
  return openDialog("Who is playing?", ({ close, redraw }) => {
    const submit = (task) => ({
      key: returning,
      onsubmit: attempt(async ({ target: form }) => close(await task(form))),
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
        h("button.quiet", { type: "button", onclick }, other),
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
        submit((form) => trade(form.code.value)),
        h("label.stacked", "Link code or recovery code", codeInput()),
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
}

async function register(form, askForKey) {
  const key = form.key?.value.trim().normalize();
  // A header holds bytes, one to a character.
  const headers = key && {
    "Registration-Key": String.fromCharCode(...new TextEncoder().encode(key)),
  };
  try {
    return remember(
      await request("POST", "/players", { body: { name: form.player.value.trim() }, headers }),
    );
  } catch (problem) {
    if (problem.code !== "unauthenticated") aboutName(problem);
    askForKey(form);
    const aboutKey = key ? "That key is not right." : "This server is by invitation.";
    throw problem.saying(`${aboutKey} Ask whoever runs it for the key.`);
  }
}

async function trade(code) {
  const { userAgent } = navigator;
  const browser = BROWSERS[Object.keys(BROWSERS).find((it) => userAgent.includes(it))];
  const system = SYSTEMS.find((it) => userAgent.includes(it));
  const label = [browser ?? "A browser", system].filter(Boolean).join(" on ");
  return remember(await post("/tokens", { code, label }));
}

function remember({ id, name, token }) {
  me.set({ id, name, token });
  return me.get();
}

/** Where a QR code leads. It asks first, since anybody can send a link. */
export async function linkPage({ id: code, show }) {
  const onclick = attempt(async () => {
    notify(`You are playing as ${(await trade(code)).name}.`);
    location.replace(links.lobby());
  });
  const player = me.get();
  show(
    "Link this device",
    h(
      "div.page.narrow.dead-end",
      h("h1", "Link this device?"),
      h("p", "It will play as whoever made the code. Go on only if that was you."),
      player &&
        h(
          "p.complaint",
          "It will forget ",
          h("bdi", player.name),
          ", who is lost for good without another device or a recovery code.",
        ),
      h(
        "div.buttons",
        h("button.primary", { onclick }, "Link this device"),
        h("a.button", { href: links.lobby() }, "Not now"),
      ),
    ),
  );
}
