"""hoistway: an elevator controller simulator that repeats exactly.

The names in `__all__`, which `__init__.pyi` lists, are the whole public API. Every submodule but
`learning`, and the `devices` package, is private and may change in any release.
"""

import lazy_loader

# Every command comes through this file, and should wait only for the modules that it uses.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
