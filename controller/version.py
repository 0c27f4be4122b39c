from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

__version__ = "2.0.0"

# Whether mypyc has made this build. It looks for a file, as to import the core would take time.
COMPILED = (Path(__file__).parent / "kernel" / f"clock{EXTENSION_SUFFIXES[0]}").exists()
