// The bar across the top of every page.

import { resetTime } from "./player/recovery.js";
import { openSettings } from "./player/settings.js";
import { h, render } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { links } from "./ui/links.js";
import { fourColours, me } from "./ui/stored.js";

export function drawMasthead() {
  const here = location.hash.split("?")[0] || links.lobby();
  const link = (href, label) => h("a", { href, "aria-current": href === here && "page" }, label);
  document.body.classList.toggle("four-colours", fourColours.get());
  render(
    document.getElementById("masthead"),
    h(
      "a.brand",
      { href: links.lobby(), "aria-label": "Tailcut" },
      h("img", { src: "/static/art/icon.svg", alt: "", width: 28, height: 28 }),
      h("span", "Tailcut"),
    ),
    h(
      "nav",
      link(links.lobby(), "Play"),
      link(links.games(), "Games"),
      link(links.tournaments(), "Tournaments"),
      link(links.stats(), "Statistics"),
    ),
    h(
      "button.quiet",
      { onclick: openSettings },
      h("bdi.own-name", me.get()?.name),
      h("span.unseen", "Settings"),
      icon("settings"),
    ),
  );
  const [reset] = me.get()?.resets ?? [];
  render(
    document.getElementById("warning"),
    reset &&
      h(
        "p",
        `One of your devices says that your recovery code is lost, and can replace it ${resetTime(reset)}. `,
        "If that was not you, sign it out in Settings, or use the code.",
      ),
  );
}
