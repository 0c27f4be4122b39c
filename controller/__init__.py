"""hoistway: an elevator controller simulator that repeats exactly.

The names in `__all__` are the whole public API. Every submodule but `learning`, and the `devices`
package, is private and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from controller.errors import InputError, PluginError
from controller.version import __version__

if TYPE_CHECKING:
    from controller.analysis.figures import Summary
    from controller.config.loading import load_config
    from controller.config.schema import Config
    from controller.dispatch.protocol import Algorithm, HoldsCars, ParksCars, Wakes, Watches
    from controller.dispatch.route import Stop
    from controller.dispatch.view import View
    from controller.model.picture import Call, Car
    from controller.simulation.api import Result, simulate
    from controller.simulation.rig import Rig
    from controller.simulation.run import Run
    from controller.studies.api.calls import assess, compare, size
    from devices.shaft import Direction

__all__ = [
    "Algorithm",
    "Call",
    "Car",
    "Config",
    "Direction",
    "HoldsCars",
    "InputError",
    "ParksCars",
    "PluginError",
    "Result",
    "Rig",
    "Run",
    "Stop",
    "Summary",
    "View",
    "Wakes",
    "Watches",
    "__version__",
    "assess",
    "compare",
    "load_config",
    "simulate",
    "size",
]

# Every command comes through this file, and should wait only for the modules that it uses.
_IMPORTED_ON_USE = {
    "Algorithm": "dispatch.protocol",
    "Call": "model.picture",
    "Car": "model.picture",
    "Config": "config.schema",
    "Direction": "dispatch.view",
    "HoldsCars": "dispatch.protocol",
    "ParksCars": "dispatch.protocol",
    "Result": "simulation.api",
    "Rig": "simulation.rig",
    "Run": "simulation.run",
    "Stop": "dispatch.route",
    "Summary": "analysis.figures",
    "View": "dispatch.view",
    "Wakes": "dispatch.protocol",
    "Watches": "dispatch.protocol",
    "assess": "studies.api.calls",
    "compare": "studies.api.calls",
    "load_config": "config.loading",
    "simulate": "simulation.api",
    "size": "studies.api.calls",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _IMPORTED_ON_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"controller.{_IMPORTED_ON_USE[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
