"""Figures or facts as a client gets them: with names, as JSON or as a spreadsheet's rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Raw

from tailcut_service.readmodels.generations import read
from tailcut_service.readmodels.stats.figures import Found, facts, figures
from tailcut_service.readmodels.stats.question import Question
from tailcut_service.store.sql import Row
from tailcut_service.store.store import Store

_NAMES = {"player": "name", "partner": "partner_name"}


@dataclass(frozen=True)
class Listing:
    """A question about statistics, and the form of its answer."""

    question: Question
    grouped: bool
    """True for figures, and False for the facts behind them."""

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(self.question.group_by) if self.grouped else ("ending", "number")

    @property
    def columns(self) -> list[str]:
        subject = self.question.tables.subject
        if not self.grouped:
            return list(with_name(subject.columns, None))
        return [
            *with_name(dict.fromkeys(self.question.group_by), None) | dict(subject.measure_types)
        ]


def with_name(columns: Mapping[str, Any], name: object) -> dict[str, Any]:
    """Return the columns with one for a name added after each that holds a player's id."""
    named = {}
    for column, kind in columns.items():
        named[column] = kind
        if column in _NAMES:
            named[_NAMES[column]] = name
    return named


def json_items(
    store: Store, listing: Listing, after: Row | None, limit: int
) -> list[tuple[Row, Raw]]:
    found = _find(store, listing, after, limit)
    return [(key, Raw(msgspec.json.encode(item))) for key, item in found]


def table_rows(
    store: Store, listing: Listing, after: Row | None, limit: int
) -> list[tuple[Row, list[object]]]:
    columns = listing.columns
    found = _find(store, listing, after, limit)
    return [(key, [item[column] for column in columns]) for key, item in found]


def _find(store: Store, listing: Listing, after: Row | None, limit: int) -> Found:
    question, finder = listing.question, figures if listing.grouped else facts
    model = question.tables.model
    found = read(store.database, model, lambda sql, it: finder(sql, it, question, after, limit))
    for column in (it for it in _NAMES if it in listing.columns):
        names = store.players.names({item[column] for _, item in found} - {None})
        for _, item in found:
            item[_NAMES[column]] = names.get(item[column])
    return found
