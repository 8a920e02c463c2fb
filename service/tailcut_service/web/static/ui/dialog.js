// Modal dialogs.

import { h, render } from "./dom.js";
import { guard, isGuarded } from "./guard.js";
import { icon } from "./icons.js";
import { Reading } from "./reading.js";
import { attempt } from "./toasts.js";

/**
 * Shows `content({ close, redraw, reading })` under a title. Resolves to what `close` was given, which
 * is undefined when the user dismisses it. The dialog's `reading` begins with `read(signal, redraw)`,
 * if that is given, and ends when the dialog closes.
 */
export function openDialog(title, content, read) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  const shown = new AbortController();
  const { signal } = shown;
  let answer;
  const close = (value) => {
    answer = value;
    dialog.close();
  };
  const dismiss = () => close();
  const redraw = () =>
    render(
      dialog,
      h(
        "div.dialog-title",
        h("h2", title),
        h("button.quiet.round", { onclick: dismiss, "aria-label": "Close" }, icon("close")),
      ),
      h("div.dialog-body", { tabindex: 0 }, content({ close, redraw, reading })),
      h("p.complaint", { role: "alert" }),
    );
  const reading = new Reading(signal, redraw);
  dialog.setAttribute("aria-label", title);
  dialog.onmousedown = (event) => {
    if (event.target === dialog && !isGuarded()) dismiss();
  };
  addEventListener("hashchange", dismiss, { signal });
  redraw();
  dialog.showModal();
  guard();
  if (read) reading.start((latest) => read(latest, redraw));
  return new Promise((resolve) => {
    dialog.onclose = () => {
      shown.abort();
      dialog.remove();
      guard();
      resolve(answer);
    };
  });
}

export function confirmed(question, consequence, verb) {
  return openDialog(question, ({ close }) => [
    h("p", consequence),
    h(
      "div.buttons",
      h("button", { onclick: () => close(false), autofocus: true }, "Go back"),
      h("button.danger", { onclick: () => close(true) }, verb),
    ),
  ]);
}

/** A button for something that cannot be undone. */
export function askFirst(verb, question, consequence, task) {
  const onclick = attempt(async () => {
    if (await confirmed(question, consequence, verb)) await task();
  });
  return h("button.quiet", { key: verb, onclick }, verb);
}
