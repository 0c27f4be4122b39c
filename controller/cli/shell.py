"""Commands for the user to paste into a shell: sh, or on Windows PowerShell."""

import re
import shlex
import sys
from collections.abc import Iterable

WINDOWS = sys.platform == "win32"


def join(words: Iterable[str]) -> str:
    return " ".join(map(_quote_for_windows if WINDOWS else shlex.quote, words))


def _quote_for_windows(word: str) -> str:
    """Double quotes wherever PowerShell allows, since cmd knows no others."""
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    if re.search(r'[$`"“”„]', word):  # PowerShell acts on these between double quotes
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'
