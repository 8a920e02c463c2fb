// A player's devices, and the codes that add one.

import { request } from "../api/client.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { absolute, links } from "../ui/links.js";
import { qrCode } from "../ui/qr-code.js";
import { me } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";
import { lastUse } from "./apps.js";
import { showLinkCode, tokenName } from "./link-code.js";
import { offerRecoveryCode, resetTime } from "./recovery.js";

/** `recovery` is the reply of `/me/recovery`, once it has come. `reload` fetches it and `tokens` again. */
export function devices(tokens, recovery, reload) {
  const press = (task) => ({ onclick: attempt(() => task().then(reload)) });
  const resetOf = (token) => me.get().resets?.find((it) => it.token_id === token?.id);
  const device = (token) => {
    const [label, reset] = [tokenName(token), resetOf(token)];
    return h(
      "li.field",
      { key: token.id },
      h(
        "span",
        h("strong", h("bdi", label)),
        h("small", token.current ? "This device" : lastUse(token)),
        reset && h("small.complaint", `Can replace the recovery code ${resetTime(reset)}`),
      ),
      !token.current &&
        h(
          "button.quiet",
          press(() => revoke(token, label)),
          "Sign out",
        ),
    );
  };
  return h(
    "section.stack.devices",
    { "aria-label": "Devices" },
    h("h3", "Devices"),
    h("ul", tokens.map(device)),
    recovery &&
      h(
        "p.aside",
        recovery.exists
          ? "You have a recovery code."
          : "You have no recovery code. One brings you back if you lose every device.",
      ),
    h(
      "div.buttons",
      h("button", press(linkDevice), "Link a device"),
      h(
        "button",
        press(() => offerRecoveryCode(resetOf(tokens.find((it) => it.current)))),
        "Get a recovery code",
      ),
    ),
  );
}

async function revoke(token, label) {
  const consequence = `${label} will no longer play as you.`;
  if (await confirmed("Sign this device out?", consequence, "Sign out")) {
    await request("DELETE", `/me/tokens/${token.id}`);
  }
}

const linkDevice = () =>
  showLinkCode(
    "Link a device",
    { scope: "account", qr_prefix: absolute(links.link("")) },
    ({ code, qr, runsOut }) => [
      h("p", "Scan this with the other device. Or open Settings on it, press “Enter a code” and type:"),
      h("output.code", code),
      qrCode(qr),
      h(
        "p.aside",
        `It works once and runs out ${runsOut}. Whoever uses it becomes you, so give it to no app.`,
      ),
    ],
  );
