"""`tailcut serve` with a test's own clock or rulesets."""

import os
from pathlib import Path

from tailcut_service.cli import main
from tests.clock import SettableClock

if __name__ == "__main__":
    substitutes = {}
    if path := os.environ.get("TAILCUT_CLOCK"):
        substitutes["clock"] = SettableClock(Path(path))
    if name := os.environ.get("TAILCUT_RULESETS"):
        substitutes["rulesets"] = name
    main(["serve"], obj=substitutes)
