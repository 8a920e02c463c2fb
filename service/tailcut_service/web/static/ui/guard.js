// A tap that was meant for what was there before must not land on what has taken its place.

const GUARD_MS = 400;
let timer;

export const isGuarded = () => document.body.classList.contains("guarded");

/** For a moment, the page and its dialogs take no clicks. */
export function guard() {
  document.body.classList.add("guarded");
  clearTimeout(timer);
  timer = setTimeout(() => document.body.classList.remove("guarded"), GUARD_MS);
}
