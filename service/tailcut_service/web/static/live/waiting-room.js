// A table whose seats are not all filled.

import { cancel, join, leave, start } from "../api/moves.js";
import { requirePlayer } from "../player/register.js";
import { rulesButton } from "../table/frame.js";
import { avatar, isBot } from "../table/people.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { absolute, links } from "../ui/links.js";
import { attempt, copyLink } from "../ui/notices.js";
import { me } from "../ui/stored.js";
import { count, duration } from "../ui/words.js";

/** `send(write)` makes a write to the game and shows what comes of it. */
export function waitingRoom(scene, send) {
  const { game, ruleset } = scene;
  const press = (write) => ({ onclick: attempt(() => send(write)) });
  const free = game.seats.filter((seat) => seat.player === null).length;
  const status = `Waiting for ${count(free, "more player")}. Each turn may take ${duration(game.turn_seconds)}.`;
  return h(
    "div.page.narrow",
    h("div.title-row", h("h1", ruleset.title), rulesButton(ruleset, game.options)),
    h("p.lead", { role: "status" }, game.outcome ? "This table was called off." : status),
    h(
      "ol.chairs",
      game.seats.map((_, seat) => chair(scene, seat, send)),
    ),
    game.outcome
      ? h("a.button", { href: links.lobby() }, "Go to the lobby")
      : [
          invitation(absolute(links.game(game.id))),
          h(
            "div.buttons",
            game.you !== null && h("button.quiet", press(leave), "Give up my seat"),
            game.creator === me.get()?.id && [
              h("button", press(cancel), "Call it off"),
              h("button.primary", press(start), "Start with bots"),
            ],
          ),
        ],
  );
}

function chair({ game, people }, seat, send) {
  const occupant = game.seats[seat];
  const { player, reserved_for: guest } = occupant;
  const myId = me.get()?.id;
  const invited = game.seats.some((other) => other.reserved_for && other.reserved_for === myId);
  const open = !player && !game.outcome && game.you === null && (invited ? guest === myId : !guest);
  const sit = attempt(async () => {
    await requirePlayer();
    await send(() => join(game, seat));
  });
  const remark = [
    `Seat ${seat + 1}`,
    seat === game.you && "you",
    isBot(player) && occupant.name,
    game.options.teams && `partners seat ${((seat + 2) % 4) + 1}`,
  ];
  const reserved = guest === myId ? "Kept for you" : "Kept for an invited player";
  return h(
    "li",
    avatar(occupant),
    h(
      "span",
      h("strong", !player && guest ? reserved : people.name(seat)),
      h("small", remark.filter(Boolean).join(" · ")),
    ),
    open && h("button.primary", { onclick: sit }, "Sit here"),
  );
}

const invitation = (link) =>
  h(
    "div.invitation",
    h(
      "label.stacked",
      "Send this link to your friends",
      h("input", { readonly: true, value: link, onfocus: (event) => event.target.select() }),
    ),
    h("button", { onclick: () => copyLink(link) }, icon("link"), "Copy"),
  );
