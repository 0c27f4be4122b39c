"""One loader for dispatchers, operators and moving algorithms, and the guard around them."""

import inspect
import traceback
from collections.abc import Callable, Mapping
from copy import deepcopy
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from numbers import Integral
from operator import methodcaller
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

from attrs import define, field, frozen

from controller.config.banks import BankSections
from controller.config.schema import Config
from controller.dispatch.plugin_file import PluginFile
from controller.dispatch.view import View
from controller.errors import InputError, PluginError, blaming, quoted
from controller.kernel.randomness import stream
from controller.kernel.time import seconds_text


@frozen
class _Recipe:
    """How to make an algorithm, at the start and again after a crash of the dispatcher."""

    cls: Any
    options: dict[str, Any]
    extras: dict[str, Random]

    def __call__(self) -> Any:
        return self.cls(**deepcopy(self.options), **self.extras)


@define(eq=False)
class Plugin:
    name: str  # with no folder in it, so that it can go in a trace
    random: Random
    digest: str | None = None  # of the user's file
    instance: Any = None
    file: PluginFile | None = None  # if it was named as file.py:Name
    warnings: list[str] = field(factory=list)  # of what it has done so far
    _make: _Recipe | None = field(default=None, repr=False)
    in_rounds: bool = False  # a tick model has no seconds

    def warn_once(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def renew(self, t: float) -> None:
        """Make a named algorithm anew. One that was given as an object is kept."""
        if self._make is not None:
            try:
                self.instance = self._make()
            except InputError:
                raise
            except (Exception, SystemExit) as error:
                when = "at the start" if self.in_rounds else self._when(t)
                raise _failure(self.name, when, error) from error

    def ask(self, method: str, t: float, *arguments: object) -> Any:
        return self.guard(t, methodcaller(method, *arguments), self.instance)

    def ask_about(self, method: str, view: View) -> Any:
        """Like `ask`, for a method that takes just a view. It is quicker, and is called often."""
        try:
            return getattr(self.instance, method)(view)
        except (Exception, SystemExit) as error:
            raise _failure(self.name, self._when(view.now), error) from error

    def guard(self, t: float, function: Callable[..., Any], *arguments: object) -> Any:
        """Like `ask`, for any of the user's code."""
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            raise _failure(self.name, self._when(t), error) from error

    def illegal(self, method: str, t: float, answer: object, reason: str) -> PluginError:
        code = getattr(getattr(self.instance, method), "__code__", None)
        where = f" ({Path(code.co_filename).name}, line {code.co_firstlineno})" if code else ""
        return PluginError(
            f"plug-in {self.name} failed {self._when(t)}: {method}{where} "
            f"answered {repr(answer)[:300]}, but {reason}"
        )

    def _when(self, t: float) -> str:
        return f"in round {seconds_text(t)}" if self.in_rounds else f"at {seconds_text(t)} s"


def is_whole(value: object, low: int, high: int) -> bool:
    """NumPy's integers count; True and 2.0 are more likely slips."""
    if type(value) is int:  # the check for `Integral` is slow
        return low <= value <= high
    return isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high


def load_plugin(
    config: Config,
    bank: BankSections,
    built_in: Mapping[str, type],
    method: str,
    given: object = None,
    in_rounds: bool = False,
) -> Plugin:
    random = stream(config.seed, "algorithm")
    if given is not None:
        instance = given() if isinstance(given, type) else given
        name = f"<object>:{type(instance).__name__}"
        plugin = Plugin(name, random, instance=instance, in_rounds=in_rounds)
    else:
        with blaming(f"{config.source}: {bank.key('dispatch.algorithm')}"):
            cls, name, digest, file = find_class(bank.dispatch.algorithm, built_in)
        short_name = name.rpartition(":")[2]
        with blaming(f"{config.source}: {bank.key('dispatch.options')}.{short_name}"):
            options = bank.dispatch.options.get(short_name, {})
            make = _constructor(cls, options, random)
            plugin = Plugin(name, random, digest, file=file, make=make, in_rounds=in_rounds)
            plugin.renew(0)
    if not callable(getattr(plugin.instance, method, None)):
        raise InputError(f"{plugin.name} has no method {method}, which {config.model} calls")
    return plugin


def plugin_file(algorithm: str) -> Path | None:
    place = algorithm.rpartition(":")[0]
    return Path(place) if place.endswith(".py") else None


def without_folder(algorithm: str) -> str:
    path = plugin_file(algorithm)
    return f"{path.name}:{algorithm.rpartition(':')[2]}" if path else algorithm


def find_class(
    algorithm: str, built_in: Mapping[str, type]
) -> tuple[Any, str, str | None, PluginFile | None]:
    """The class, its name for a trace, the digest of its source, and its file if it is one."""
    if algorithm in built_in:
        return built_in[algorithm], algorithm, None, None
    place, _, class_name = algorithm.rpartition(":")
    path = plugin_file(algorithm)
    if not path and not all(part.isidentifier() for part in place.split(".")):
        raise InputError(
            f"{quoted(algorithm)} is unknown; "
            + f"the built-in ones are {', '.join(built_in)}, and " * bool(built_in)
            + "your own is file.py:Name or package.module:Name"
        )
    name = without_folder(algorithm)
    try:
        file = PluginFile.read(path) if path else None
        module = file.module if file else _import(place)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise _failure(name, "while loading", error) from error
    if not callable(cls := getattr(module, class_name, None)):
        raise InputError(f"{place} has no class {quoted(class_name)}")
    source = Path(module.__file__ or "")
    digest = sha256(source.read_bytes()).hexdigest() if source.is_file() else None
    return cls, name, digest, file


def _import(name: str) -> ModuleType:
    if find_spec(name.partition(".")[0]) is None or find_spec(name) is None:
        raise InputError(f"there is no module {name}")
    return import_module(name)


def _constructor(cls: Any, options: Mapping[str, Any], random: Random) -> _Recipe:
    signature = inspect.signature(cls)
    extras = {"random": random} if "random" in signature.parameters else {}
    try:
        signature.bind(**options, **extras)
    except TypeError as error:
        known = ", ".join(name for name in signature.parameters if name != "random")
        raise InputError(f"{error}; its options are: {known or 'none'}") from None
    return _Recipe(cls, dict(options), extras)


def _failure(name: str, when: str, error: BaseException) -> PluginError:
    frames = traceback.extract_tb(error.__traceback__)
    product = str(Path(__file__).parents[1])
    theirs = [frame for frame in frames if not frame.filename.startswith((product, "<"))]
    where = ""
    if theirs and not isinstance(error, SyntaxError):  # that one names its own line
        last = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
        comma = "," * when.startswith("in ")  # as in: in round 3, in mine.py
        where = f"{comma} in {Path(last.filename).name}, line {last.lineno}"
    return PluginError(f"plug-in {name} failed {when}{where}: {type(error).__name__}: {error}")
