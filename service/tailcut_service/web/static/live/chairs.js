// The seats of a table that has not started: who is in them, who is expected, and who has gone.

import { get } from "../api/client.js";
import { join, reserve } from "../api/moves.js";
import { pickGuest } from "../player/guest-picker.js";
import { requirePlayer } from "../player/sign-in.js";
import { avatar, isInvited, keptSeat, playerName } from "../table/people.js";
import { askFirst } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { me } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";

const DEPARTURES = { InvitationDeclined: "declined the invitation", PlayerLeft: "left the table" };
// Each departure costs every reader a look-up of a name.
const MOST_DEPARTURES = 3;

/** A game names only those who are seated, so the names of others are looked up. */
function nameOf(player, lookups) {
  const profile = lookups.get(`/players/${player}`);
  return profile && h("bdi", playerName(profile.name));
}

export const chairs = (scene, send) =>
  h(
    "ol.chairs",
    scene.game.seats.map((_, seat) => chair(scene, seat, send)),
  );

/** Says who has lately declined or left, and is not back. Strangers in a queue come and go unnamed. */
export function departures({ game, records, lookups }) {
  const latest = new Map();
  for (const { event } of game.matchmade ? [] : records) {
    // Any later event about a player, such as a join or another invitation, overtakes a departure.
    latest.delete(event.player);
    const deed = DEPARTURES[event.type];
    if (deed && event.player !== me.get()?.id) latest.set(event.player, deed);
  }
  const line = ([player, deed]) => {
    const name = nameOf(player, lookups);
    const isHost = player === game.creator && !game.tournament;
    return name && h("p", { key: player }, name, isHost && ", the host,", ` has ${deed}.`);
  };
  return h("div.departures", { role: "status" }, [...latest].slice(-MOST_DEPARTURES).map(line));
}

function chair(scene, seat, send) {
  const { game } = scene;
  const occupant = game.seats[seat];
  const remark = [
    `Seat ${seat + 1}`,
    seat === game.you && "you",
    occupant.bot && (occupant.nickname ? occupant.name.toLowerCase() : "a program"),
    game.options.teams && `partners seat\u00a0${((seat + 2) % 4) + 1}`,
  ];
  return h(
    "li",
    avatar(occupant),
    h("span", h("strong", title(scene, seat)), h("small", remark.filter(Boolean).join(" · "))),
    !occupant.player &&
      !game.outcome &&
      h("div.buttons", hostButton(game, seat, send), sitButton(game, seat, send)),
  );
}

function title({ game, people, lookups }, seat) {
  const { player, reserved_for: guest, closed } = game.seats[seat];
  if (player || !(guest || closed)) return people.name(seat);
  if (!guest) return "Closed";
  return ["Kept for ", keptSeat(game) === seat ? "you" : (nameOf(guest, lookups) ?? "a guest")];
}

function sitButton(game, seat, send) {
  const { reserved_for: guest, closed } = game.seats[seat];
  const isOpen = isInvited(game) ? keptSeat(game) === seat : !guest && !closed;
  const onclick = attempt(async () => {
    if (me.get()) return send(() => join(game, seat));
    await requirePlayer();
    // A player who comes back with a code may have a seat here already, or one that is kept.
    const now = await get(`/games/${game.id}`);
    if (now.you === null) await send(() => join(now, isInvited(now) ? keptSeat(now) : seat));
  });
  const verb = game.tournament ? "Check in" : "Sit here";
  return isOpen && game.you === null && h("button.primary", { onclick }, verb);
}

function hostButton(game, seat, send) {
  if (game.creator !== me.get()?.id || game.matchmade || game.tournament) return null;
  if (game.seats[seat].reserved_for) {
    const consequence = "The invitation is withdrawn, and anybody may take the seat.";
    const open = () => send(() => reserve(game, seat, null));
    return askFirst("Uninvite", "Stop keeping this seat?", consequence, open);
  }
  const seated = game.seats.flatMap((it) => [it.player, it.reserved_for]);
  const onclick = attempt(() => pickGuest(seat, seated, ({ id }) => reserve(game, seat, id)));
  return h("button", { onclick }, "Invite");
}
