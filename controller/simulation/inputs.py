"""Everything that a run needs from outside, read and checked before it begins."""

from hashlib import sha256
from pathlib import Path

from attrs import evolve, frozen

from controller.config.files import decode, read_bytes
from controller.config.limits import MAX_ARRIVALS_BYTES
from controller.config.schema import Config
from controller.traffic.arrivals import Arrivals
from controller.traffic.reader import read_arrivals


@frozen
class Inputs:
    config: Config  # its duration is set
    arrivals: Arrivals | None = None
    arrivals_digest: str | None = None
    warnings: tuple[str, ...] = ()


def read_inputs(config: Config) -> Inputs:
    warnings = tuple(f"{config._source}: {warning}" for warning in config._warnings)
    inputs = Inputs(config, warnings=warnings)
    if config.traffic.kind == "file":
        path = Path(config.traffic.path or "")
        data = read_bytes(path, MAX_ARRIVALS_BYTES)
        file = read_arrivals(decode(data, path), path, config)
        config = evolve(config, duration=file.duration)
        inputs = Inputs(config, file.arrivals, sha256(data).hexdigest(), warnings + file.warnings)
    unmeasured = config.statistics.warm_up + config.statistics.cool_down
    if unmeasured and unmeasured >= (config.duration or 0):
        warning = "statistics.warm_up and cool_down cover the whole run, so nobody is measured"
        return evolve(inputs, warnings=(*inputs.warnings, warning))
    return inputs
