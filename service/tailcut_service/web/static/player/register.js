// Becoming a player, which takes only a name.

import { request } from "../api/client.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/notices.js";
import { me } from "../ui/stored.js";

/** Resolves to this browser's player, after asking for a name if there is none yet. */
export async function requirePlayer() {
  const player = me.get() ?? (await askForName());
  if (!player) throw new DOMException("No name was given.", "AbortError");
  return player;
}

export const nameInput = (props) =>
  h("input", { name: "player", required: true, autocomplete: "nickname", dir: "auto", ...props });

function askForName() {
  let needsKey = false;
  let complaint;
  return openDialog("What shall we call you?", ({ close, redraw }) => {
    const onsubmit = attempt(async ({ target: form }) => {
      const { player, key } = Object.fromEntries(new FormData(form));
      try {
        const { id, name, token } = await request("POST", "/players", {
          body: { name: player.trim() },
          headers: key ? { "Registration-Key": key.trim() } : {},
        });
        me.set({ id, name, token });
        close(me.get());
      } catch (problem) {
        const closed = problem.code === "unauthenticated";
        const aboutKey = key ? "That key is not right." : "This server is by invitation.";
        complaint = closed ? `${aboutKey} Ask whoever runs it for the key.` : problem.message;
        needsKey ||= closed;
        redraw();
        form.elements[closed ? "key" : "player"].focus();
      }
    });
    const keyInput = { name: "key", type: "password", required: true, pattern: "[ -~]+" };
    return h(
      "form.stack",
      { onsubmit },
      h("label.stacked", "Your name", nameInput({ autofocus: true })),
      needsKey && h("label.stacked", "Registration key", h("input", keyInput)),
      h("p.complaint", { role: "alert" }, complaint),
      h(
        "p.aside",
        "Others at the table will see it. There is no password: this browser remembers you.",
      ),
      h("div.buttons", h("button.primary", "Continue")),
    );
  });
}
