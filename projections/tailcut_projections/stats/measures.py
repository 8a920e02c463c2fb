"""Rates, means and totals. They come from whole sums, so every database gives the same digits."""

from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from tailcut_projections.wilson import wilson

Low = Annotated[float, Meta(description="The lower end of the rate's 95% Wilson interval.")]
High = Annotated[float, Meta(description="The upper end of the rate's 95% Wilson interval.")]


@dataclass(frozen=True)
class Rate:
    """How many of the facts have a column that is true, and what share they are."""

    column: str
    count: str
    name: str
    description: str

    @property
    def fields(self) -> dict[str, Any]:
        return {
            self.count: Annotated[int, Meta(description=self.description)],
            self.name: Annotated[float, Meta(description=f"`{self.count}` as a share, 0 to 1.")],
            f"{self.name}_low": Low,
            f"{self.name}_high": High,
        }

    def values(self, total: int, facts: int) -> tuple[float, ...]:
        return (total, total / facts, *wilson(total, facts))


@dataclass(frozen=True)
class Mean:
    """A column's mean over the facts."""

    column: str
    description: str

    @property
    def fields(self) -> dict[str, Any]:
        return {f"mean_{self.column}": Annotated[float, Meta(description=self.description)]}

    def values(self, total: int, facts: int) -> tuple[float, ...]:
        return (total / facts,)


@dataclass(frozen=True)
class Total:
    """A column's sum over the facts."""

    column: str
    description: str

    @property
    def fields(self) -> dict[str, Any]:
        return {self.column: Annotated[int, Meta(description=self.description)]}

    def values(self, total: int, facts: int) -> tuple[float, ...]:
        return (total,)


Measure = Rate | Mean | Total
