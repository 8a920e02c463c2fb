"""The games as PettingZoo environments. `env` is public, and docs/learning.md describes it."""

try:
    from tailcut_domain.rl.environment import env
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}. Install tailcut[rl].", name=error.name) from None

__all__ = ["env"]
