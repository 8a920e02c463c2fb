// The bar across the top of every page.

import { openSettings } from "./player/settings.js";
import { accountWarnings } from "./player/warnings.js";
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
  render(document.getElementById("warning"), accountWarnings());
}
