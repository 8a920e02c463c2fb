// Where a link code's QR code leads. It asks first, since anybody can send a link.

import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";
import { trade, welcomeBack } from "./sign-in.js";
import { mayReplacePlayer } from "./sign-out.js";

export async function linkPage({ id: code, show }) {
  const onclick = attempt(async () => {
    if (!(await mayReplacePlayer())) return;
    await trade(code);
    await welcomeBack(code);
    location.replace(links.lobby());
  });
  const player = me.get();
  show(
    "Link this device",
    h(
      "div.page.narrow.dead-end",
      h("h1", "Link this device?"),
      h("p", "It will play as whoever made the code. Go on only if that was you."),
      player && h("p", "It plays as ", h("bdi", player.name), " now, who will be signed out here."),
      h(
        "div.buttons",
        h("button.primary", { onclick }, "Link this device"),
        h("a.button", { href: links.lobby() }, "Not now"),
      ),
    ),
  );
}
