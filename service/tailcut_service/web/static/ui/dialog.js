// Modal dialogs.

import { h, render } from "./dom.js";
import { icon } from "./icons.js";

/**
 * Shows `content({ close, redraw })` under a title. Resolves to what `close` was given, which is
 * undefined when the user dismisses it.
 */
export function openDialog(title, content) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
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
      h("div.dialog-body", { tabindex: 0 }, content({ close, redraw })),
    );
  dialog.setAttribute("aria-label", title);
  dialog.onmousedown = (event) => {
    if (event.target === dialog) dismiss();
  };
  addEventListener("hashchange", dismiss);
  redraw();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      removeEventListener("hashchange", dismiss);
      dialog.remove();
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
