"""Reading TOML.

It uses tomli, because `tomllib` reads TOML 1.0 before Python 3.15 and TOML 1.1 from then on, and a
config must mean the same on every Python.
"""

from typing import Any

import tomli

from controller.errors import InputError

BACKSLASH_HINT = (
    "in double quotes a backslash starts an escape, such as \\t for a tab; "
    "write a path with / or in single quotes"
)


def parse_table(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        # An escaped closing quote, as in "data\", can carry the error to the end of the text.
        line = text.rstrip().split("\n")[: error.lineno][-1]
        hint = f"; {BACKSLASH_HINT}" if "\\" in line else ""
        raise InputError(f"not valid TOML: {error}{hint}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None
