// What each entry of the browser's history remembers, for when the reader comes back to it.

const entries = new Map();

// A page has no height until its data has come, which is too late for the browser to scroll.
history.scrollRestoration = "manual";

export function currentEntry() {
  if (!history.state) history.replaceState({ key: Math.random() }, "");
  const { key } = history.state;
  if (!entries.has(key)) entries.set(key, { key, kept: {}, scroll: 0 });
  return entries.get(key);
}

/** A click on a link changes this at once, some time before `hashchange` tells of it. */
export const isCurrent = (entry) => history.state?.key === entry.key;

export function readdress(entry, link) {
  if (isCurrent(entry)) history.replaceState(history.state, "", link);
}
