// The two ways to play a game to its end.

const SEATS = [0, 1, 2, 3];
const PATIENCE_MS = 30_000;

/**
 * Every seat watches, and makes its first legal move once it hears that it is in turn. A move
 * counts when a seat hears of it, and its latencies are its times to reach the other three.
 */
export async function playWatched(game, tally, pace) {
  const unheard = SEATS.map(() => []);
  let last = { from: -1, counted: true };
  // boardgame.io refuses some moves by saying nothing.
  const watchdog = setTimeout(() => {
    throw new Error(`A game has stood still for ${PATIENCE_MS} ms`);
  }, PATIENCE_MS);

  function send(seat, action, from) {
    watchdog.refresh();
    last = { from, counted: false, sentAt: performance.now() };
    for (const other of SEATS) if (other !== seat) unheard[other].push(last);
    game.move(seat, action);
  }

  function note(seat, version) {
    while (unheard[seat][0]?.from < version) tally.arrived(unheard[seat].shift().sentAt);
    if (!last.counted && last.from < version) {
      last.counted = true;
      tally.moves++;
    }
  }

  // Nobody moves until all four are listening, so that no latency includes a connection's set-up.
  const [present, seated] = gathering();
  const [gone, ended] = gathering();
  let started = false;
  for (const seat of SEATS) {
    const leave = game.watch(seat, async ({ version, legal, over }) => {
      note(seat, version);
      if (!started) {
        present(seat);
        started = await seated;
      }
      if (legal.length) pace(() => send(seat, legal[0], version));
      if (over) {
        leave();
        gone(seat);
      }
    });
  }
  await ended;
  clearTimeout(watchdog);
}

/** A function for each seat to call, and a promise that all have. */
function gathering() {
  const seats = new Set();
  let complete;
  const all = new Promise((resolve) => (complete = resolve));
  return [(seat) => seats.add(seat).size === SEATS.length && complete(true), all];
}

/** Nobody watches. A move is sent when the last was answered, and its latency is its answer's. */
export async function playScript(game, moves, tally) {
  for (const [seat, action] of moves) {
    const sentAt = performance.now();
    await game.move(seat, action);
    tally.arrived(sentAt);
    tally.moves++;
  }
}
