// The recovery code, and the week's notice with which a lost one is replaced.

import { request, serverNow } from "../api/client.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/toasts.js";
import { hence } from "../ui/words.js";
import { codeInput } from "./sign-in.js";

/** When a reset lets its device replace the code, as "now" or "in 7 days". */
export const resetTime = ({ allowed_at }) =>
  Date.parse(allowed_at) <= serverNow() ? "now" : hence(allowed_at, serverNow());

/** `reset` is the one that this device has asked for, if any. */
export async function showRecoveryCode(reset) {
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
  if (!code) return;
  await openDialog(
    "Your recovery code",
    ({ close }) => [
      h(
        "p",
        "Write it down now: it is not shown again. It brings you back if you lose every device.",
      ),
      h("output.code", code),
      h("div.buttons", h("button.primary", { onclick: () => close() }, "I have written it down")),
    ],
    { sticky: true },
  );
}
