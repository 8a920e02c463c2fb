"""Plays whole games with no open connection: the server posts to it when there is news.

pip install httpx standardwebhooks
python3 webhook_bot.py SERVER_URL OWN_URL PORT GAMES
"""

import base64
import random
import secrets
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Thread

import httpx
from standardwebhooks import Webhook

server, own_url, port, games = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
secret, notices = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode(), Queue()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        notices.put(message := Webhook(secret).verify(body, dict(self.headers)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(message["data"].get("challenge", "").encode())


Thread(target=ThreadingHTTPServer(("127.0.0.1", port), Receiver).serve_forever, daemon=True).start()
api = httpx.Client(base_url=f"{server}/v1", headers={"Connection": "close"}, timeout=30)
token = api.post("/players", json={"name": "Webhook bot", "bot": True}).json()["token"]
api.headers["Authorization"] = f"Bearer {token}"
if (added := api.post("/me/webhooks", json={"url": own_url, "secret": secret})).is_error:
    sys.exit(added.json()["detail"])
table = {"ruleset": "snoozer", "seats": ["me", "bot", "bot", "bot"], "options": {"target": 20}}
playing = {api.post("/games", json=table).json()["id"] for _ in range(games)}
while playing:
    message = notices.get()
    notice = message["data"]
    if message["type"] == "your_turn":  # It may come twice, so look at the game as it is now.
        if actions := api.get(f"/games/{notice['game']}").json()["legal_actions"]:
            api.post(f"/games/{notice['game']}/actions", json=random.choice(actions))
    elif message["type"] == "game_ended" and notice["game"] in playing:
        playing.remove(notice["game"])
        print(notice["game"], "won by", " and ".join(it["name"] for it in notice["winners"]))
