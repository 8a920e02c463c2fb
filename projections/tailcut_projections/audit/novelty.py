"""Telling a game from a newer release apart from a game that breaks the rules."""

from typing import Any

from tailcut_domain.registry import Registry
from tailcut_domain.table.events import event_names
from tailcut_domain.table.state import BOT_PREFIX, is_bot
from tailcut_projections.audit.report import RELEASE, Fault
from tailcut_projections.export import FORMATS, UnverifiedExport, ruleset_of


def blame_release(export: UnverifiedExport, registry: Registry, fault: Fault) -> Fault:
    """Return `fault`, or a release fault if its record names something this release lacks."""
    records = export.records[fault.version - 1 : fault.version]
    if lacking := records and _unknown(records[0]["event"], export, registry):
        problem = f"this game has {lacking}, so a newer release is needed to check it."
        return Fault(RELEASE, fault.version, problem)
    return fault


def _unknown(event: dict[str, Any], export: UnverifiedExport, registry: Registry) -> str | None:
    rules = {(ruleset.name, ruleset.rules_version) for ruleset in registry.every_version}
    match event:
        case {"type": "GameCreated", "ruleset": str(name), "rules_version": int(version)}:
            return None if (name, version) in rules else f"version {version} of {name[:40]!r}"
        case _ if event is export.records[0]["event"]:
            return None
        case {"type": "PlayerJoined", "player": str(player)} if is_bot(player):
            known = player.removeprefix(BOT_PREFIX) in ruleset_of(export, registry).bots
            return None if known else f"the bot {player[:40]!r}"
        case {"type": str(name)} if export.format != FORMATS[0]:
            known = name in event_names(ruleset_of(export, registry).events)
            return None if known else f"the event {name[:40]!r}"
    return None
