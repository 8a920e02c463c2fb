// The codes that sign another device or an app in. One stays on show only while it can be used.

import { get, request, serverNow } from "../api/client.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { sleep } from "../ui/time.js";
import { day, hence } from "../ui/words.js";

const LOOK_EVERY_MS = 2000;

/**
 * Asks for a code with `body`, and shows `content({ code, qr, runsOut })` until the code has been
 * used or has run out.
 */
export async function showLinkCode(title, body, content) {
  const tokens = async (signal) =>
    (await get("/me/tokens", {}, signal)).items.filter(({ scope }) => scope === body.scope);
  const known = new Set((await tokens()).map(({ id }) => id));
  const { code, qr, expires_at } = await request("POST", "/me/link", { body });
  let fate;

  async function watch(signal, redraw) {
    for (; !fate; redraw()) {
      await sleep(LOOK_EVERY_MS, signal);
      const hasRunOut = Date.parse(expires_at) <= serverNow();
      const added = (await tokens(signal)).find(({ id }) => !known.has(id));
      if (added) fate = [h("bdi", tokenName(added)), " can now play as you. The code is spent."];
      else if (hasRunOut) fate = "The code has run out unused. Ask for another if you need one.";
    }
  }

  function codeOrFate({ close, reading }) {
    if (!fate) {
      return [content({ code, qr, runsOut: hence(expires_at, serverNow()) }), reading.failure];
    }
    return [
      h("p", { key: "fate", role: "alert" }, fate),
      h("div.buttons", h("button.primary", { onclick: () => close() }, "Done")),
    ];
  }

  await openDialog(title, codeOrFate, watch);
}

/** A token that was made without a label is known by its kind and its day. */
export const tokenName = ({ label, scope, created_at }) =>
  label ?? `${scope === "play" ? "An app" : "A device"} added on ${day(created_at)}`;
