"""Checks the commitment, the chain and every shuffle of Tailcut exports, from docs/audit.md alone.

    python examples/verify.py GAME.json

It knows no rules of play, so it does not check moves or scores: `tailcut verify` does.
"""

import hashlib
import hmac
import json
import sys
from itertools import count
from pathlib import Path

DECK = [rank + suit for suit in "SHDC" for rank in "AKQJT98765432"]


def require(record, what, expected, found):
    if expected != found:
        sys.exit(f"Record {record['version']}: expected the {what} {expected}, but found {found}.")


class Chance:
    """A game's random numbers, which follow from its seed and its players' entropy."""

    def __init__(self, seed, entropy):
        self.seed, self.entropy = seed, ",".join(entropy)

    def words(self, label):
        for block in count():
            digest = hmac.digest(
                self.seed, f"chance:{self.entropy}:{label}:{block}".encode(), "sha256"
            )
            yield from (int.from_bytes(digest[i : i + 4], "big") for i in range(0, 32, 4))

    def shuffle(self, label, cards):
        cards, words = list(cards), self.words(label)
        for i in range(len(cards)):
            j = i + below(words, len(cards) - i)
            cards[i], cards[j] = cards[j], cards[i]
        return cards


def below(words, n):
    return next(word for word in words if word < 2**32 - 2**32 % n) % n


def without(cards, removed):
    cards = list(cards)
    for card in removed:
        cards.remove(card)
    return cards


def snoozer(records, seats, options, chance):
    dealer, round_ = below(chance.words("dealer"), seats) - 1, 0
    packet, dealt = (1, 53) if options["full_deal"] else (3, 6 * seats)
    for record in records:
        event = record["event"]
        if event["type"] == "RoundStarted":
            dealer, round_ = (dealer + 1) % seats, round_ + 1
            require(record, "dealer", dealer, event["dealer"])
        elif event["type"] == "Dealt":
            pack, hands = (
                chance.shuffle(f"deal/{round_}", [*DECK, "JK"]),
                [[] for _ in range(seats)],
            )
            for i in range(dealt):
                hands[(dealer + 1 + i // packet) % seats].append(pack[i])
            require(record, "deal", [hands, pack[dealt:]], [event["hands"], event["stock"]])


def draw_roles(pack, seats, options, chance):
    def value(card):
        if card[0] == "A" and options["ace_high"]:
            return 14
        return 5 if card == "JK" else "A23456789TJQK".index(card[0]) + 1

    draws, drawing, attempt = [[] for _ in range(seats)], range(seats), 0
    while drawing:
        attempt += 1
        kept = [draws[seat][-1] for seat in range(seats) if seat not in drawing]
        shuffled = chance.shuffle(f"roles/{attempt}", without(pack, kept))
        for place, seat in enumerate(drawing):
            draws[seat].append(shuffled[place])
        values = [value(cards[-1]) for cards in draws]
        drawing = [seat for seat in range(seats) if values.count(values[seat]) > 1]
    ranked = sorted(range(seats), key=lambda seat: -values[seat])
    *tail, head = (draws[seat][-1] for seat in ranked)
    dragons = ranked[: options["dragons"]]
    return {"type": "RolesDrawn", "draws": draws, "dragons": dragons, "head": head, "tail": tail}


def dragons_tail(records, seats, options, chance):
    pack = (DECK + ["JK"] * 2 * options["jokers"]) * options["decks"]
    roles = draw_roles(pack, seats, options, chance)
    stock = chance.shuffle("deal", without(pack, [roles["head"], *roles["tail"]]))
    hands = [
        [stock.pop(0) for _ in range(4 if seat in roles["dragons"] else 1)] for seat in range(seats)
    ]
    piles, reshuffles = [[] for _ in range(seats)], 0
    for record in records:
        match event := record["event"]:
            case {"type": "RolesDrawn"}:
                require(record, "roles", roles, event)
            case {"type": "Dealt"}:
                require(record, "deal", [hands, stock], [event["hands"], event["stock"]])
            case {"type": "CardDrawn"}:
                require(record, "card", stock.pop(0), event["card"])
            case {"type": "TailCut"}:
                piles[event["seat"]] += [event["cut"], event["card"]]
            case {"type": "PileReshuffled", "pile": owner}:
                reshuffles += 1
                stock = chance.shuffle(f"reshuffle/{reshuffles}", [*stock, *piles[owner], "JK"])
                piles[owner] = []
                require(record, "stock", stock, event["stock"])


def verify(export):
    records = export["records"]
    setup, seed = records[0]["event"], bytes.fromhex(records[-1]["event"]["seed"])
    require(records[0], "commitment", hashlib.sha256(seed).hexdigest(), setup["commitment"])

    previous, entropy = export["id"], {}
    for version, record in enumerate(records, 1):
        require(record, "version", version, record["version"])
        content = {key: record[key] for key in record if key != "hash"}
        text = json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        previous = hmac.digest(seed, (previous + text).encode(), "sha256").hex()
        require(record, "hash", previous, record["hash"])
        if record["event"]["type"] == "PlayerJoined":  # A seat's last joiner is the one who plays.
            entropy[record["event"]["seat"]] = record["event"]["entropy"]

    given = [] if setup["practice"] else [entropy[seat] for seat in sorted(entropy)]
    chance = Chance(seed, setup["fork"]["entropy"] if "fork" in setup else given)
    shuffles = {"snoozer": snoozer, "dragons_tail": dragons_tail}[setup["ruleset"]]
    shuffles(records, setup["seats"], setup["options"], chance)
    print(f"{export['id']}: the commitment, the chain and every shuffle hold.")


if __name__ == "__main__":
    for name in sys.argv[1:] or sys.exit(__doc__):
        verify(json.loads(Path(name).read_bytes()))
