"""Reading an action before it is known which game it is for."""

from functools import cache

import msgspec
from msgspec import Struct

from tailcut_domain.messages import Action
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.registry import Registry
from tailcut_service.api.http.bodies import read_json


class _Tagged(Struct):
    type: str


_tagged = msgspec.json.Decoder(_Tagged)


def read_action(body: bytes, registry: Registry) -> list[Action]:
    """Return every reading of the body, since two games may give one `type` different forms."""
    decoders = _decoders(registry)
    tag = read_json(body, _tagged).type
    if tag not in decoders:
        raise invalid(f"There is no action {tag[:40]!r}. The types are {', '.join(decoders)}.")
    readings, refusals = [], []
    for decoder in decoders[tag]:
        try:
            readings.append(read_json(body, decoder))
        except Refusal as refusal:
            refusals.append(refusal)
    if not readings:
        raise refusals[0]
    return readings


@cache
def _decoders(registry: Registry) -> dict[str, list[msgspec.json.Decoder[Action]]]:
    by_tag: dict[str, list[msgspec.json.Decoder[Action]]] = {}
    for kind in dict.fromkeys(kind for game in registry.every_version for kind in game.actions):
        by_tag.setdefault(str(kind.__struct_config__.tag), []).append(msgspec.json.Decoder(kind))
    return by_tag
