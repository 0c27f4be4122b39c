"""One loader for dispatchers, operators and moving algorithms, and the guard around them."""

import inspect
import os
import traceback
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from controller.config.banks import BankConfig
from controller.config.schema import Config
from controller.dispatch.plugin_file import PluginFile
from controller.dispatch.recipes import Loaded, Recipe, Recipes, recipe_named
from controller.errors import InputError, MissingMethodError, PluginError, blaming
from controller.kernel.randomness import stream
from controller.kernel.time import seconds_text

IN_SECONDS = "at {} s"


@dataclass(eq=False)
class Plugin:
    """An algorithm in a run. Whatever its code raises becomes a `PluginError` that names it."""

    name: str  # with no folder in it, so that it can go in a trace
    random: Random
    digest: str | None = None  # of the user's file
    instance: Any = None
    file: PluginFile | None = None  # if it was named as file.py:Name
    when: str = IN_SECONDS  # how a message tells the time
    make: Any = None  # its class; None for an object that cannot be made anew
    options: dict[str, Any] = field(default_factory=dict)
    takes_random: bool = False
    warnings: list[str] = field(default_factory=list)  # of what it has done so far

    def warn_once(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def renew(self, t: float | None) -> None:
        """Makes the algorithm anew: at the start, when `t` is None, or after a crash."""
        if self.make is None:
            return
        keywords = deepcopy(self.options)
        if self.takes_random:
            keywords["random"] = self.random
        try:
            self.instance = self.make(**keywords)
        except (InputError, KeyboardInterrupt):  # the first, if it has refused an option
            raise
        except BaseException as error:
            raise _failure(self.name, self._moment(t), error) from error

    def ask(self, method: str, t: float, *arguments: object) -> Any:
        """Calls a method of the algorithm, and returns its answer."""
        return self.guard(t, getattr(self.instance, method), *arguments)

    def guard(self, t: float, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls code of the user's, and blames the plug-in for all that it raises but Ctrl-C."""
        try:
            return function(*arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # also SystemExit, or asyncio's CancelledError
            raise _failure(self.name, self._moment(t), error) from error

    def illegal(self, method: str, t: float, answer: object, reason: str) -> PluginError:
        """Returns the error for an answer that breaks a rule."""
        code = getattr(getattr(self.instance, method), "__code__", None)
        where = f" ({Path(code.co_filename).name}, line {code.co_firstlineno})" if code else ""
        return PluginError(
            f"plug-in {self.name} failed {self._moment(t)}: {method}{where} "
            f"answered {repr(answer)[:300]}, but {reason}"
        )

    def _moment(self, t: float | None) -> str:
        return "at the start" if t is None else self.when.format(seconds_text(t))


def load_plugin(
    config: Config,
    bank: BankConfig,
    built_in: Mapping[str, type],
    method: str,
    given: object = None,
    recipes: Recipes | None = None,
    when: str = IN_SECONDS,
) -> Plugin:
    """Makes a bank's algorithm, which must have `method`.

    It is the object that is `given`; or else from the recipe under the key that names the bank's
    algorithm; or else from that name.
    """
    random = stream(config.seed, "algorithm")
    if given is not None:
        instance = given() if isinstance(given, type) else given
        plugin = Plugin(f"<object>:{type(instance).__name__}", random, instance=instance, when=when)
    else:
        key = bank.key("dispatch.algorithm")
        with blaming(f"{config.source}: {key}"):
            recipe = (recipes or {}).get(key) or recipe_named(bank.dispatch.algorithm, built_in)
            make, digest, file = _load(recipe)
        plugin = Plugin(recipe.name, random, digest, file=file, when=when, make=make)
        short_name = recipe.name.rpartition(":")[2]
        with blaming(f"{config.source}: {bank.key('dispatch.options')}.{short_name}"):
            _set_options(plugin, bank.dispatch.options.get(short_name, {}))
            plugin.renew(None)
    if not callable(getattr(plugin.instance, method, None)):
        raise MissingMethodError(
            f"{plugin.name} has no method {method}, which the {config.traits.name} calls"
        )
    return plugin


def load_class(name: str) -> Plugin:
    """Returns a plug-in whose `instance` is the class itself, for a caller that makes several."""
    recipe = recipe_named(name, {})
    cls, digest, file = _load(recipe)
    return Plugin(recipe.name, Random(0), digest, cls, file)


def _load(recipe: Recipe) -> Loaded:
    try:
        return recipe.load()
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise _failure(recipe.name, "while loading", error) from error


def _set_options(plugin: Plugin, options: Mapping[str, Any]) -> None:
    """Checks them against the constructor's parameters."""
    signature = inspect.signature(plugin.make)
    plugin.options, plugin.takes_random = dict(options), "random" in signature.parameters
    try:
        signature.bind(**options, **({"random": None} if plugin.takes_random else {}))
    except TypeError as error:
        known = ", ".join(name for name in signature.parameters if name != "random")
        raise InputError(f"{error}; its options are: {known or 'none'}") from None


def _failure(name: str, when: str, error: BaseException) -> PluginError:
    """Returns the error for an exception, with the last line of the user's file that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    # Compiled modules tell their place from the package on.
    ours = (str(Path(__file__).parents[1]), f"controller{os.sep}", f"devices{os.sep}", "<")
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
    where = ""
    if theirs and not isinstance(error, SyntaxError):  # that one names its own line
        last = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
        comma = "," if when.startswith("in ") else ""  # as in: in round 3, in mine.py
        where = f"{comma} in {Path(last.filename).name}, line {last.lineno}"
    return PluginError(f"plug-in {name} failed {when}{where}: {type(error).__name__}: {error}")
