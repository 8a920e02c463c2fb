// This browser giving up its player, who must not be lost by it without a warning.

import { get, request } from "../api/client.js";
import { confirmed, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { me, signedOut } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";
import { offerRecoveryCode } from "./recovery.js";

/** Resolves to how the player could come back, in words, or to null if this browser is the only way. */
async function wayBack() {
  const [{ items }, { exists }] = await Promise.all([get("/me/tokens"), get("/me/recovery")]);
  const ways = [
    items.some(({ scope, current }) => scope === "account" && !current) &&
      "a code from another of your devices",
    exists && "your recovery code",
  ];
  return ways.filter(Boolean).join(", or ") || null;
}

/** Resolves to whether the player has taken a recovery code, or has chosen to be lost. */
function warnOfLoss(verb) {
  const name = h("bdi", me.get().name);
  return openDialog("This is your only way in", ({ close }) => {
    const keep = attempt(async () => (await offerRecoveryCode()) && close("kept"));
    return [
      h(
        "p",
        "You have no other device and no recovery code. Once this browser forgets ",
        name,
        ", nobody can ever play as ",
        name,
        " again, or erase the name.",
      ),
      h(
        "div.buttons",
        h("button.danger", { onclick: () => close("lost") }, `${verb} anyway`),
        h("button.primary", { onclick: keep, autofocus: true }, "Get a recovery code first"),
      ),
    ];
  });
}

/** Resolves to whether another player may take the place of this browser's, if it has one. */
export const mayReplacePlayer = async () =>
  !me.get() || Boolean((await wayBack()) ?? (await warnOfLoss("Go on")));

/** Asks first, and resolves to whether this browser has signed out. */
export async function signOut() {
  const way = await wayBack();
  const consequence = `Your games carry on. To come back you will need ${way}.`;
  const answer = await (way
    ? confirmed("Sign out of this device?", consequence, "Sign out")
    : warnOfLoss("Sign out"));
  if (!answer) return false;
  await request("DELETE", "/me/tokens/current");
  me.set(null);
  signedOut.set(answer !== "lost");
  return true;
}
