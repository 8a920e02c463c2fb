// The apps and bots that may play for a player.

import { request, serverNow } from "../api/client.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/toasts.js";
import { ago } from "../ui/words.js";
import { showLinkCode, tokenName } from "./link-code.js";

export const lastUse = (token) =>
  token.last_used_at ? `Used ${ago(token.last_used_at, serverNow())}` : "Not used yet";

export const powersOfAnApp = () =>
  h(
    "div.powers",
    h("p", "Until you disconnect it in Settings, the app can:"),
    h(
      "ul",
      h("li", "see your games, your cards and your invitations;"),
      h("li", "start, join, play and leave games as you, rated ones too;"),
      h("li", "enter and host tournaments as you, and run those that you host;"),
      h("li", "be told when it is your turn."),
    ),
    h("p", "It cannot rename or erase you, or sign in any other device or app."),
  );

/** `tokens` are those with the scope `play`, which `reload` fetches again. */
export function apps(tokens, reload) {
  const press = (task) => ({ onclick: attempt(() => task().then(reload)) });
  const app = (token) => {
    const label = tokenName(token);
    return h(
      "li.field",
      { key: token.id },
      h("span", h("strong", h("bdi", label)), h("small", lastUse(token))),
      h(
        "button.quiet",
        press(() => disconnect(token, label)),
        "Disconnect",
      ),
    );
  };
  return h(
    "section.stack.devices",
    { "aria-label": "Connected apps" },
    h("h3", "Connected apps"),
    h("ul", tokens.map(app)),
    h("div.buttons", h("button", press(showAppCode), "Connect an app")),
  );
}

async function disconnect(token, label) {
  const consequence = `${label} will no longer play as you, or hear of your games.`;
  if (await confirmed("Disconnect this app?", consequence, "Disconnect")) {
    await request("DELETE", `/me/tokens/${token.id}`);
  }
}

const showAppCode = () =>
  showLinkCode("Connect an app", { scope: "play" }, ({ code, runsOut }) => [
    h("p", "Give the app this code:"),
    h("output.code", code),
    powersOfAnApp(),
    h("p.aside", `The code works once and runs out ${runsOut}.`),
  ]);
