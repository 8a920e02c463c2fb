"""Plays any game to its end, knowing no rules: python3 bot.py URL RULESET"""

import json
import random
import sys
import time
from http.client import HTTPException
from urllib.request import Request, urlopen


def call(path, body=None, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    if path.startswith("/v1/games"):  # The same key for every attempt, so a move is made once.
        headers["Idempotency-Key"] = random.randbytes(16).hex()
    request = Request(sys.argv[1] + path, body and json.dumps(body).encode(), headers)
    while True:
        try:
            return json.load(urlopen(request, timeout=40))
        except (OSError, HTTPException) as error:
            if getattr(error, "code", 503) not in (429, 502, 503, 504):
                raise
            time.sleep(1)


token = call("/v1/players", {"name": "Example", "bot": True})["token"]
game = call("/v1/games", {"ruleset": sys.argv[2], "seats": ["me", "bot", "bot", "bot"]}, token)
while not game["outcome"]:
    if game["legal_actions"]:
        action = random.choice(game["legal_actions"])
        game = call(f"/v1/games/{game['id']}/actions?wait=30", action, token)
    else:
        game = call(f"/v1/games/{game['id']}?wait=30", token=token)
print(game["id"], game["outcome"])
