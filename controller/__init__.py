"""hoistway: an elevator controller simulator that repeats exactly.

The names in `__all__` are the whole public API. Every submodule, and the `devices` package, is
private and may change in any release.
"""

from controller.analysis.figures import Summary
from controller.config.loading import load_config
from controller.config.schema import Config
from controller.dispatch.picture import Call, Car
from controller.dispatch.route import Stop
from controller.dispatch.view import View
from controller.errors import InputError, PluginError
from controller.simulation.api import Result, simulate
from controller.simulation.rig import Rig
from controller.version import __version__

__all__ = [
    "Call",
    "Car",
    "Config",
    "InputError",
    "PluginError",
    "Result",
    "Rig",
    "Stop",
    "Summary",
    "View",
    "__version__",
    "load_config",
    "simulate",
]
