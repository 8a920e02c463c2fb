// A player's devices, and the codes that add one.

import { request, serverNow } from "../api/client.js";
import { confirmed, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { absolute, links } from "../ui/links.js";
import { attempt } from "../ui/toasts.js";
import { ago, hence } from "../ui/words.js";
import { codeInput } from "./sign-in.js";

const QR_MARGIN = 4;

/** `reload` fetches `tokens` again. */
export function devices(tokens, reload) {
  const press = (task) => ({ onclick: attempt(() => task().then(reload)) });
  const device = (token) => {
    const label = token.label ?? (token.scope === "play" ? "An app or a bot" : "Unnamed device");
    const used = token.last_used_at
      ? `Used ${ago(token.last_used_at, serverNow())}`
      : "Not used yet";
    return h(
      "li.field",
      { key: token.id },
      h("span", h("strong", h("bdi", label)), h("small", token.current ? "This device" : used)),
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
      h("button", press(showRecoveryCode), "Get a recovery code"),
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
      `It works once and runs out ${hence(expires_at, serverNow())}. Whoever uses it becomes you.`,
    ),
  ]);
}

function qrCode(rows) {
  const squares = rows.flatMap((row, y) =>
    [...row].map((dark, x) => (dark === "1" ? `M${x} ${y}h1v1h-1z` : "")),
  );
  const size = rows.length + 2 * QR_MARGIN;
  return h(
    "svg.qr",
    {
      viewBox: `${-QR_MARGIN} ${-QR_MARGIN} ${size} ${size}`,
      role: "img",
      "aria-label": "QR code",
    },
    h("path", { d: squares.join("") }),
  );
}

async function showRecoveryCode() {
  const issue = async (body) => (await request("POST", "/me/recovery", { body })).code;
  const replace = ({ close }) =>
    h(
      "form.stack",
      { onsubmit: attempt(async ({ target }) => close(await issue({ code: target.code.value }))) },
      h("p", "You have one already. To replace it, type it here."),
      h("label.stacked", "Your recovery code", codeInput()),
      h("div.buttons", h("button.primary", "Replace it")),
    );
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
