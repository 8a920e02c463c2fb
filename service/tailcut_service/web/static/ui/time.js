// Waiting that ends when its page does.

/** Resolves after `ms`, or rejects as soon as `signal` aborts. */
export function sleep(ms, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** Runs `task` at once, and for calls that follow closely at most once in `ms`, the last included. */
export function throttled(ms, task) {
  let timer;
  let due = false;
  const run = () => {
    timer = due && setTimeout(run, ms);
    if (due) task();
    due = false;
  };
  return () => {
    due = true;
    if (!timer) run();
  };
}

export function every(ms, signal, task) {
  if (signal.aborted) return;
  const timer = setInterval(task, ms);
  signal.addEventListener("abort", () => clearInterval(timer));
}
