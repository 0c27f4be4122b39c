"""The Gymnasium environment, which importing this registers. docs/learning.md is its manual.

`Hoistway-v0` and `as_dispatcher` are all that is public here.
"""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "controller.learning needs the extra `learning`: pip install 'hoistway[learning]'",
        name=error.name,
    ) from error

from controller.learning.policy import as_dispatcher

__all__ = ["as_dispatcher"]

gymnasium.register("Hoistway-v0", entry_point="controller.learning.environment:Environment")
