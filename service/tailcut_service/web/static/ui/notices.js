// Short messages that float over the page.

import { h, render } from "./dom.js";

const SHOWN_MS = 7000;
let timer;

export function notify(message) {
  const notices = document.getElementById("notices");
  render(notices, h("p.notice", { onclick: () => render(notices) }, message));
  clearTimeout(timer);
  timer = setTimeout(() => render(notices), SHOWN_MS);
}

export function report(error) {
  if (error.name === "AbortError") return;
  if (error.name !== "Problem") console.error(error);
  notify(error.message);
}

const working = new WeakSet();

/** An event handler that ignores repeats while `task` runs, and tells the user if it fails. */
export function attempt(task) {
  return async (event) => {
    const control = event.currentTarget;
    event.preventDefault();
    if (working.has(control)) return;
    working.add(control);
    control.setAttribute("aria-busy", "true");
    await task(event).catch(report);
    working.delete(control);
    control.removeAttribute("aria-busy");
  };
}

export async function copyLink(link) {
  try {
    await navigator.clipboard.writeText(link);
    notify("Link copied.");
  } catch {
    // Only pages served over HTTPS or from localhost have a clipboard.
    prompt("Copy this link:", link);
  }
}
