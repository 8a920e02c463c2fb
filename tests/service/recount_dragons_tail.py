"""The recount's facts of Dragon's Tail, from a game's events alone."""

_MOVES = {
    "TailGrown": "grow",
    "TailCut": "cut",
    "HeadSlain": "cut",
    "CardGiven": "give",
    "PileReshuffled": "reshuffle",
    "Passed": "pass",
    "Surrendered": "surrender",
}


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def rank_of(card):
    return card if card in (None, "JK") else card[0]


def dragons_tail_table(events, options):
    return {name: options[name] for name in ("dragons", "decks", "jokers", "ace_high")} | {
        "reason": events[-1]["reason"],
        "dragons_won": not of_type(events, "HeadSlain"),
    }


def dragons_tail_tally(events):
    return {
        "turns": len(of_type(events, "CardDrawn")),
        "cuts": len(of_type(events, "TailCut")),
        "cheats": sum(len(event["cards"]) > 1 for event in of_type(events, "TailGrown")),
    }


def dragons_tail_moves(export, roles):
    events, turn = [record["event"] for record in export["records"]], 0
    tail = [*of_type(events, "RolesDrawn")[0]["tail"]]
    for version, event in enumerate(events, 1):
        turn += event["type"] == "CardDrawn"
        if kind := _MOVES.get(event["type"]):
            laid = event["cards"] if kind == "grow" else []
            yield {
                "turn": turn,
                "version": version,
                "seat": event["seat"],
                "role": roles[event["seat"]],
                "type": kind,
                "rank": rank_of([event.get("card"), *laid][-1]),
                "exposed": rank_of([None, *tail][-1]),
                "tail": len(tail),
                "cheat": event.get("cheat"),
                "laid": len(laid),
                "won": event["seat"] in events[-1]["winners"],
            }
            tail = tail[:-1] if kind == "cut" else tail + laid
