// Counting moves, and metering them out.

export class Tally {
  constructor() {
    this.#reset();
  }

  #reset() {
    Object.assign(this, { moves: 0, games: 0, latencies: [] });
    Object.assign(this, { began: performance.now(), cpu: process.cpuUsage() });
  }

  arrived(sentAt) {
    this.latencies.push(performance.now() - sentAt);
  }

  /** The figures since the last lap. */
  lap() {
    const { moves, games } = this;
    const seconds = (performance.now() - this.began) / 1e3;
    const { user, system } = process.cpuUsage(this.cpu);
    const sorted = Float64Array.from(this.latencies).sort();
    const percentile = (share) => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
    const [p50, p99] = [percentile(0.5), percentile(0.99)];
    this.#reset();
    return { seconds, moves, games, p50, p99, driver_cpu: (user + system) / 1e6 };
  }
}

/** Lets waiting moves go at an even rate, oldest first. A stall is made up for afterwards. */
export function pacer(movesPerSecond) {
  const waiting = [];
  let due;
  setInterval(() => {
    while (waiting.length && (due ??= performance.now()) <= performance.now()) {
      due += 1e3 / movesPerSecond;
      waiting.shift()();
    }
  }, 1);
  return (send) => waiting.push(send);
}
