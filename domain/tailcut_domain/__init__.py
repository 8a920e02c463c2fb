"""The games, as pure functions.

`Match` and `Refusal` are the public interface, which docs/self-play.md describes.
Every module below this package is internal, and may change in any release.
"""

from tailcut_domain.match import Match
from tailcut_domain.refusal import Refusal

__all__ = ["Match", "Refusal"]
