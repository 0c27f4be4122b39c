"""The logo on a report's cover. The page holds it as an image, in which a browser runs nothing."""

import re
from base64 import b64encode
from pathlib import Path

from controller.config.files import read_bytes
from controller.config.limits import MAX_LOGO_BYTES
from controller.config.schema import Project
from controller.errors import InputError, blaming, printable

# How each kind of file begins, and a part that it must have. Its name may be wrong.
_KINDS = {
    "png": (rb"\x89PNG\r\n\x1a\n", b"IEND"),
    "jpeg": (rb"\xff\xd8\xff", b"\xff\xd9"),
    "svg+xml": (rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg\s", b"http://www.w3.org/2000/svg"),
}
# A reader could save the image and open it by itself, and then these would run.
_ACTIVE = re.compile(rb"[<:](script|foreignObject)\b|\son[a-z]+\s*=|javascript:", re.IGNORECASE)


def logo_address(project: Project) -> str | None:
    """Returns the logo as a `data:` address, if there is one. Raises `InputError`."""
    if project.logo is None:
        return None
    with blaming("project.logo"):
        data, name = read_bytes(Path(project.logo), MAX_LOGO_BYTES), printable(project.logo)
        kinds = (
            kind for kind, (top, part) in _KINDS.items() if re.match(top, data) and part in data
        )
        if (kind := next(kinds, None)) is None:
            raise InputError(f"{name} is no whole PNG, JPEG or SVG image; save it as one of these")
        if kind == "svg+xml" and _ACTIVE.search(data):
            raise InputError(f"{name} holds a script or a web page; save it as PNG")
    return f"data:image/{kind};base64,{b64encode(data).decode()}"
