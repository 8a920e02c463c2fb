// A player's devices, and the codes that add one.

import { request, serverNow } from "../api/client.js";
import { confirmed, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { absolute, links } from "../ui/links.js";
import { qrCode } from "../ui/qr-code.js";
import { me } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";
import { hence } from "../ui/words.js";
import { lastUse } from "./apps.js";
import { resetTime, showRecoveryCode } from "./recovery.js";

/** `reload` fetches `tokens` again. */
export function devices(tokens, reload) {
  const press = (task) => ({ onclick: attempt(() => task().then(reload)) });
  const resetOf = (token) => me.get().resets?.find((it) => it.token_id === token?.id);
  const device = (token) => {
    const [label, reset] = [token.label ?? "Unnamed device", resetOf(token)];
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
          press(() => signOut(token, label)),
          "Sign out",
        ),
    );
  };
  return h(
    "section.stack.devices",
    { "aria-label": "Devices" },
    h("h3", "Devices"),
    h("ul", tokens.map(device)),
    h(
      "div.buttons",
      h("button", press(showLinkCode), "Link a device"),
      h(
        "button",
        press(() => showRecoveryCode(resetOf(tokens.find((it) => it.current)))),
        "Get a recovery code",
      ),
    ),
  );
}

async function signOut(token, label) {
  const consequence = `${label} will no longer play as you.`;
  if (await confirmed("Sign this device out?", consequence, "Sign out")) {
    await request("DELETE", `/me/tokens/${token.id}`);
  }
}

async function showLinkCode() {
  const body = { qr_prefix: absolute(links.link("")) };
  const { code, qr, expires_at } = await request("POST", "/me/link", { body });
  await openDialog("Link a device", () => [
    h("p", "Scan this with the other device. Or choose “I already play here” on it, and type:"),
    h("output.code", code),
    qrCode(qr),
    h(
      "p.aside",
      `It works once and runs out ${hence(expires_at, serverNow())}. Whoever uses it becomes you, so give it to no app.`,
    ),
  ]);
}
