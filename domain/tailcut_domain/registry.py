"""The registry of the rulesets that can be played."""

from collections.abc import Iterator

from tailcut_domain import dragons_tail, snoozer
from tailcut_domain.refusal import invalid
from tailcut_domain.ruleset import AnyRuleset


class Registry:
    """A collection of rulesets, found by name. Iterating gives each game's newest rules."""

    def __init__(self, *rulesets: AnyRuleset) -> None:
        self.every_version = rulesets
        by_age = sorted(rulesets, key=lambda ruleset: ruleset.rules_version)
        self._newest = {ruleset.name: ruleset for ruleset in by_age}
        self._exact = {(ruleset.name, ruleset.rules_version): ruleset for ruleset in rulesets}

    def __iter__(self) -> Iterator[AnyRuleset]:
        return iter(self._newest.values())

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(role for ruleset in self.every_version for role in ruleset.roles))

    def find(self, name: str, rules_version: int | None = None) -> AnyRuleset:
        """Return a game's rules at `rules_version`, by default the newest, or raise a Refusal."""
        if name not in self._newest:
            raise invalid(f"There is no ruleset {name[:40]!r}. Choose {', '.join(self._newest)}.")
        if rules_version is None:
            return self._newest[name]
        if (name, rules_version) not in self._exact:
            raise invalid(f"This release lacks version {rules_version} of {name}. Upgrade Tailcut.")
        return self._exact[name, rules_version]


RULESETS = Registry(
    snoozer.RULESET,
    dragons_tail.RULESET,
)
