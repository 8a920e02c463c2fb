// The recovery code, and the week's notice with which a lost one is replaced.

import { request, serverNow } from "../api/client.js";
import { confirmed, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { me } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";
import { hence } from "../ui/words.js";

const LINK_CODE_LENGTH = 10;

export const isRecoveryCode = (code) => code.replace(/[^\p{L}\p{N}]/gu, "").length > LINK_CODE_LENGTH;

export const codeInput = (props) =>
  h("input", {
    name: "code",
    required: true,
    maxlength: 200,
    autocomplete: "one-time-code",
    autocapitalize: "characters",
    spellcheck: "false",
    ...props,
  });

/** When a reset lets its device replace the code, as "now" or "in 7 days". */
export const resetTime = ({ allowed_at }) =>
  Date.parse(allowed_at) <= serverNow() ? "now" : hence(allowed_at, serverNow());

/**
 * Resolves to whether the player has written down a new code. `reset` is the one that this device has
 * asked for, if any.
 */
export async function offerRecoveryCode(reset) {
  const issue = async (body) => (await request("POST", "/me/recovery", { body })).code;
  const replace = ({ close, redraw }) => {
    const change = (method) => ({
      type: "button",
      onclick: attempt(async () => {
        reset = await request(method, "/me/recovery/reset");
        redraw();
      }),
    });
    return h(
      "form.stack",
      { onsubmit: attempt(async ({ target }) => close(await issue({ code: target.code.value }))) },
      h("p", "You have one already. To replace it, type it here."),
      h("label.stacked", "Your recovery code", codeInput()),
      h(
        "p.aside",
        { role: "status" },
        reset
          ? `Your devices have been told that it is lost. Come back here ${resetTime(reset)} for a new one.`
          : "If it is lost, this device can get a new one after seven days’ notice to all your devices.",
      ),
      h(
        "div.buttons.apart",
        reset
          ? h("button.quiet", change("DELETE"), "It is not lost")
          : h("button.quiet", change("POST"), "I have lost it"),
        h("button.primary", "Replace it"),
      ),
    );
  };
  const code = await issue({}).catch((problem) => {
    if (problem.code !== "invalid_code") throw problem;
    return openDialog("Recovery code", replace);
  });
  return Boolean(code) && showOnce(code);
}

/** Only the player's word takes the code off the screen, since it can never be shown again. */
async function showOnce(code) {
  const content = ({ close }) => [
    h("p", "Write it down now: it is not shown again. It brings you back if you lose every device."),
    h("output.code", code),
    h("div.buttons", h("button.primary", { onclick: () => close(true) }, "I have written it down")),
  ];
  const loss = "It is never shown again, and replacing a code that you do not have takes seven days.";
  const askBeforeLeaving = (event) => event.preventDefault();
  addEventListener("beforeunload", askBeforeLeaving);
  let isKept;
  do isKept = await openDialog("Your recovery code", content);
  while (!isKept && !(await confirmed("Close without writing it down?", loss, "Lose the code")));
  removeEventListener("beforeunload", askBeforeLeaving);
  return Boolean(isKept);
}

/** Tells a player who has just used the recovery code what that did, and offers a new one. */
export function tellOfRecovery() {
  const name = h("bdi", me.get().name);
  return openDialog("Your recovery code is spent", ({ close }) => [
    h("p", "You are playing as ", name, " again. Your other devices and apps are signed out."),
    h("p", "The code works only once. Until you get a new one, this browser is your only way in."),
    h(
      "div.buttons",
      h("button", { onclick: () => close() }, "Not now"),
      h(
        "button.primary",
        { onclick: attempt(() => offerRecoveryCode().then(close)), autofocus: true },
        "Get a new code",
      ),
    ),
  ]);
}
