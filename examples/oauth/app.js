// Signs a player in by OAuth 2 with PKCE. It needs no registration, no secret and no back end.

import * as oauth from "./node_modules/oauth4webapi/build/index.js";

const client = { client_id: "Example app" };
const redirectUri = location.origin + location.pathname;
const [form] = document.forms;
const say = (text) => (document.querySelector("[role=status]").textContent = text);
const complain = (error) => say(error.error_description ?? error.message);

async function discover(url) {
  const issuer = new URL(url);
  const isLocal = ["127.0.0.1", "[::1]", "localhost"].includes(issuer.hostname);
  const options = { [oauth.allowInsecureRequests]: isLocal };
  const response = await oauth.discoveryRequest(issuer, { algorithm: "oauth2", ...options });
  return [await oauth.processDiscoveryResponse(issuer, response), options];
}

async function begin(url) {
  const [server] = await discover(url);
  const [verifier, state] = [oauth.generateRandomCodeVerifier(), oauth.generateRandomState()];
  sessionStorage.attempt = JSON.stringify({ url, verifier, state });
  const query = new URLSearchParams({
    ...client,
    response_type: "code",
    redirect_uri: redirectUri,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    state,
  });
  location.assign(`${server.authorization_endpoint}?${query}`);
}

async function finish({ url, verifier, state }, cameBackTo) {
  const [server, options] = await discover(url);
  const app = [server, client, oauth.None()];
  const answer = oauth.validateAuthResponse(server, client, cameBackTo, state);
  const reply = await oauth.authorizationCodeGrantRequest(...app, answer, redirectUri, verifier, options);
  const { access_token: token } = await oauth.processAuthorizationCodeResponse(server, client, reply);

  const me = await fetch(`${server.issuer}/v1/me`, { headers: { Authorization: `Bearer ${token}` } });
  say(`Signed in as ${(await me.json()).name}.`);
  const signOut = async () => {
    await oauth.processRevocationResponse(await oauth.revocationRequest(...app, token, options));
    say("Signed out.");
  };
  form.leave.hidden = false;
  form.leave.onclick = () => signOut().catch(complain);
}

form.onsubmit = (event) => {
  event.preventDefault();
  begin(form.server.value).catch(complain);
};
if (location.search && sessionStorage.attempt) {
  finish(JSON.parse(sessionStorage.attempt), new URL(location)).catch(complain);
  sessionStorage.removeItem("attempt");
  history.replaceState(null, "", redirectUri);
}
