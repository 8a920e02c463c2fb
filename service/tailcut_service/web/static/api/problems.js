// The API's refusals, in players' words. Its own `detail` is written for programmers.

import { duration } from "../ui/words.js";

const WORDS = {
  already_seated: "You already have a seat at this table.",
  game_damaged: "This game’s stored record is damaged.",
  game_not_over: "This game has not ended yet.",
  game_not_started: "This game has not started yet.",
  game_over: "This game has ended.",
  game_started: "This game has already started.",
  hidden: "Those cards stay hidden until the game has ended.",
  illegal_action: "The rules do not allow that move now.",
  insufficient_scope: "This device may play, but not change the account.",
  invalid_code: "That code is not right, or has been used, or is too old.",
  invalid_request: "The server did not understand that. If you followed a link, check it.",
  name_locked: "The server’s operator has locked your name.",
  no_recovery_code: "You have no recovery code yet.",
  not_admitted: "You cannot enter this host’s tournament.",
  not_creator: "Only the table’s host can do that, and not once strangers have been seated.",
  not_entered: "That player is no longer in this tournament.",
  not_found: "There is nothing at this address. Check the link.",
  not_host: "Only the tournament’s host can do that.",
  not_invitable: "That player cannot be invited. Choose somebody else.",
  not_invited: "No seat is kept for you at this table.",
  not_practice: "Hints are given only in practice games.",
  not_replaceable: "That substitution is no longer possible. Have another look.",
  not_seated: "You have no seat at this table.",
  not_voidable: "That game is void already, or cannot be played again.",
  not_your_turn: "It is not your turn.",
  round_in_play: "This round is not over yet.",
  seat_taken: "Somebody else got that seat first.",
  stale_version: "The game moved on before your move arrived. Have another look.",
  suspended: "The server’s operator has suspended your account.",
  too_few_entrants: "Too few have entered to fill a table.",
  too_large: "That is more than the server takes at once.",
  too_many_joins: "This table’s seats have changed too often. Try another.",
  too_many_tokens: "You have as many devices and apps as are allowed. Sign one out in Settings.",
  tournament_full: "This tournament is full.",
  tournament_not_started: "This tournament has not started yet.",
  tournament_over: "This tournament is over.",
  tournament_started: "This tournament’s entries have closed.",
  unauthenticated: "This device has been signed out. Enter a code to play on.",
  unavailable: "The server cannot be reached. Check your connection and try again.",
};

/** A refusal by the server, or the failure to reach it. `message` is fit to show. */
export class Problem extends Error {
  name = "Problem";

  constructor(status, { code, detail }, retrySeconds = 0) {
    const limit = `You have reached one of this server’s limits. Try again in ${duration(retrySeconds)}.`;
    super(status === 429 ? limit : (WORDS[code] ?? "Something went wrong on the server."));
    Object.assign(this, { status, code, detail, retrySeconds });
  }

  get passing() {
    return this.status === 0 || this.status === 429 || this.status > 500;
  }

  saying(message) {
    return Object.assign(this, { message });
  }
}

export const unreachable = (status = 0) => new Problem(status, { code: "unavailable" });
export const notFound = () => new Problem(404, { code: "not_found" });
