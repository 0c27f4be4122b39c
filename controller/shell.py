"""Commands for the user to paste into a shell: sh, or on Windows PowerShell."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from controller.config.files import toml_value
from controller.config.loading import parse_value

WINDOWS = sys.platform == "win32"


def command_line(config: str, overrides: Mapping[str, Any], *more: str) -> str:
    """Returns the command that runs a config with these overrides."""
    return join(["hoistway", config, *set_options(overrides), *more])


def set_options(overrides: Mapping[str, Any]) -> Iterator[str]:
    for key, value in overrides.items():
        text = value_text(value)
        # Windows PowerShell drops double quotes inside an argument. TOML has single ones too.
        if WINDOWS and text != value and not re.search(r"['\\]", text):
            text = text.replace('"', "'")
        yield from ("--set", f"{key}={text}")


def value_text(value: Any) -> str:
    """Returns a value as `--set` reads it back."""
    return value if isinstance(value, str) and parse_value(value) == value else toml_value(value)


def join(words: Iterable[str]) -> str:
    """Quote each word, so that the shell acts on nothing in it."""
    return " ".join(map(_quote_for_powershell if WINDOWS else shlex.quote, words))


def split(line: str) -> list[str]:
    """Undo `join`, or quoting by hand. May raise `ValueError`."""
    if not WINDOWS:
        return shlex.split(line)
    words = re.findall(r""""((?:`.|[^"`])*)"|'((?:''|[^'])*)'|(\S+)""", line)
    return [
        re.sub("`(.)", r"\1", double) + single.replace("''", "'") + bare
        for double, single, bare in words
    ]


def _quote_for_powershell(word: str) -> str:
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    return '"' + re.sub('[$`"“”„]', r"`\g<0>", word) + '"'
