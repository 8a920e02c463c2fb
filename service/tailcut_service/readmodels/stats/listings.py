"""Figures or facts as a client gets them: with names, as a page of JSON or a part of a CSV."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Raw

from tailcut_service.readmodels.generations import read
from tailcut_service.readmodels.stats.figures import Found, Question, facts, figures
from tailcut_service.readmodels.stats.spreadsheet import csv_lines
from tailcut_service.store.sql import Row
from tailcut_service.store.store import Store

_CSV_ROWS = 1_000


@dataclass(frozen=True)
class Listing:
    question: Question
    grouped: bool
    """Figures, or else the facts behind them."""

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(self.question.group_by) if self.grouped else ("ending", "number")

    @property
    def columns(self) -> list[str]:
        subject = self.question.tables.subject
        if not self.grouped:
            return list(with_name(subject.columns, None))
        return [*with_name(dict.fromkeys(self.question.group_by), None), *subject.measure_types]


def with_name(columns: Mapping[str, Any], name: object) -> dict[str, Any]:
    """The same columns, and right after a player's id, one for the name."""
    named = {}
    for column, kind in columns.items():
        named[column] = kind
        if column == "player":
            named["name"] = name
    return named


def json_items(
    store: Store, listing: Listing, after: Row | None, limit: int
) -> list[tuple[Row, Raw]]:
    found = _find(store, listing, after, limit)
    return [(key, Raw(msgspec.json.encode(item))) for key, item in found]


def csv_part(store: Store, listing: Listing, after: Row | None) -> tuple[bytes, Row | None]:
    """Some lines, and the key that the next part starts after, if there is one."""
    found, columns = _find(store, listing, after, _CSV_ROWS), listing.columns
    rows = [[item[column] for column in columns] for _, item in found]
    lines = csv_lines(rows if after else [columns, *rows])
    return lines, found[-1][0] if len(found) == _CSV_ROWS else None


def _find(store: Store, listing: Listing, after: Row | None, limit: int) -> Found:
    question, finder = listing.question, figures if listing.grouped else facts
    model = question.tables.model
    found = read(store.database, model, lambda sql, it: finder(sql, it, question, after, limit))
    if "name" in listing.columns:
        names = store.players.names({item["player"] for _, item in found})
        for _, item in found:
            item["name"] = names.get(item["player"])
    return found
