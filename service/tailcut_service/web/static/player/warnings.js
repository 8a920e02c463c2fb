// What every page says of the state of the account, under the masthead.

import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { me, signedOut } from "../ui/stored.js";
import { attempt } from "../ui/toasts.js";
import { resetTime } from "./recovery.js";
import { signIn } from "./sign-in.js";

export function accountWarnings() {
  const { resets: [reset] = [], suspended } = me.get() ?? {};
  const dismiss = { onclick: () => signedOut.set(false), "aria-label": "Dismiss" };
  return [
    reset &&
      h(
        "p",
        `One of your devices says that your recovery code is lost, and can replace it ${resetTime(reset)}. `,
        "If that was not you, sign it out in Settings, or use the code.",
      ),
    suspended && h("p", "The server’s operator has suspended you: ", h("bdi", suspended)),
    !me.get() &&
      signedOut.get() &&
      h(
        "div.signed-out",
        "This device is signed out.",
        h("button", { onclick: attempt(() => signIn()) }, "Enter a code"),
        h("button.quiet.round", dismiss, icon("close")),
      ),
  ];
}
