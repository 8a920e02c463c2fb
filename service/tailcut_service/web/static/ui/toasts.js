// Short messages that float over the page.

import { h, render } from "./dom.js";

const SHOWN_MS = 7000;
let timer;

/** An open dialog covers the page, so it takes the message itself. */
export function notify(message) {
  const inDialog = [...document.querySelectorAll("dialog[open] > .complaint")].at(-1);
  if (inDialog) return render(inDialog, message);
  const toasts = document.getElementById("toasts");
  render(toasts, h("p", { onclick: () => render(toasts) }, message));
  clearTimeout(timer);
  timer = setTimeout(() => render(toasts), SHOWN_MS);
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
