"""One loader for dispatchers, operators and moving algorithms, and the guard around them."""

import inspect
import sys
import traceback
from collections.abc import Callable, Mapping
from copy import deepcopy
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from numbers import Integral
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

from attrs import define, field

from controller.config.files import read_text
from controller.config.limits import MAX_CONFIG_BYTES
from controller.config.schema import Config
from controller.config.site import blaming
from controller.errors import InputError, PluginError, quoted
from controller.kernel.randomness import stream
from controller.kernel.time import seconds_text


@define
class Plugin:
    name: str  # with no folder in it, so that it can go in a trace
    random: Random
    digest: str | None = None  # of the user's file
    instance: Any = None
    _make: Callable[[], Any] | None = field(default=None, repr=False)

    def renew(self, t: float) -> None:
        """Make a named algorithm anew. One that was given as an object is kept."""
        if self._make is not None:
            try:
                self.instance = self._make()
            except InputError:
                raise
            except (Exception, SystemExit) as error:
                raise _failure(self.name, f"at {seconds_text(t)} s", error) from error

    def ask(self, method: str, t: float, *arguments: object) -> Any:
        try:
            return getattr(self.instance, method)(*arguments)
        except (Exception, SystemExit) as error:
            raise _failure(self.name, f"at {seconds_text(t)} s", error) from error

    def illegal(self, method: str, t: float, answer: object, reason: str) -> PluginError:
        code = getattr(getattr(self.instance, method), "__code__", None)
        where = f" ({Path(code.co_filename).name}, line {code.co_firstlineno})" if code else ""
        return PluginError(
            f"plug-in {self.name} failed at {seconds_text(t)} s: {method}{where} "
            f"answered {repr(answer)[:300]}, but {reason}"
        )


def is_whole(value: object, low: int, high: int) -> bool:
    """NumPy's integers count; True and 2.0 are more likely slips."""
    return isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high


def load_plugin(
    config: Config, built_in: Mapping[str, type], method: str, given: object = None
) -> Plugin:
    random = stream(config.seed, "algorithm")
    if given is not None:
        instance = given() if isinstance(given, type) else given
        plugin = Plugin(f"<object>:{type(instance).__name__}", random, instance=instance)
    else:
        with blaming(f"{config._source}: dispatch.algorithm"):
            cls, name, digest = _find_class(config.dispatch.algorithm, built_in)
        short_name = name.rpartition(":")[2]
        with blaming(f"{config._source}: dispatch.options.{short_name}"):
            options = config.dispatch.options.get(short_name, {})
            plugin = Plugin(name, random, digest, make=_constructor(cls, options, random))
            plugin.renew(0)
    if not callable(getattr(plugin.instance, method, None)):
        raise InputError(f"{plugin.name} has no method {method}, which {config.model} calls")
    return plugin


def plugin_file(algorithm: str) -> Path | None:
    place = algorithm.rpartition(":")[0]
    return Path(place) if place.endswith(".py") else None


def _find_class(algorithm: str, built_in: Mapping[str, type]) -> tuple[Any, str, str | None]:
    if algorithm in built_in:
        return built_in[algorithm], algorithm, None
    place, _, class_name = algorithm.rpartition(":")
    path = plugin_file(algorithm)
    if not path and not all(part.isidentifier() for part in place.split(".")):
        raise InputError(
            f"{quoted(algorithm)} is unknown; the built-in ones are {', '.join(built_in)}, "
            "and your own is file.py:Name or package.module:Name"
        )
    name = f"{path.name if path else place}:{class_name}"
    try:
        module = _run_file(path) if path else _import(place)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise _failure(name, "while loading", error) from error
    if not callable(cls := getattr(module, class_name, None)):
        raise InputError(f"{place} has no class {quoted(class_name)}")
    source = Path(module.__file__ or "")
    return cls, name, sha256(source.read_bytes()).hexdigest() if source.is_file() else None


def _run_file(path: Path) -> ModuleType:
    """Afresh for every run, so that nothing a module remembers passes from one to the next."""
    code = compile(read_text(path, MAX_CONFIG_BYTES), path, "exec", dont_inherit=True)
    module = sys.modules["hoistway_plugin"] = ModuleType("hoistway_plugin")
    module.__file__ = str(path)
    exec(code, vars(module))
    return module


def _import(name: str) -> ModuleType:
    if find_spec(name.partition(".")[0]) is None or find_spec(name) is None:
        raise InputError(f"there is no module {name}")
    return import_module(name)


def _constructor(cls: Any, options: Mapping[str, Any], random: Random) -> Callable[[], Any]:
    signature = inspect.signature(cls)
    extras = {"random": random} if "random" in signature.parameters else {}
    try:
        signature.bind(**options, **extras)
    except TypeError as error:
        known = ", ".join(name for name in signature.parameters if name != "random")
        raise InputError(f"{error}; its options are: {known or 'none'}") from None
    return lambda: cls(**deepcopy(dict(options)), **extras)


def _failure(name: str, when: str, error: BaseException) -> PluginError:
    frames = traceback.extract_tb(error.__traceback__)
    product = str(Path(__file__).parents[1])
    theirs = [frame for frame in frames if not frame.filename.startswith((product, "<"))]
    where = ""
    if theirs and not isinstance(error, SyntaxError):  # that one names its own line
        last = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
        where = f" in {Path(last.filename).name}, line {last.lineno}"
    return PluginError(f"plug-in {name} failed {when}{where}: {type(error).__name__}: {error}")
