"""Which rules each course has. The two contradict each other."""

from controller.config.schema import RuleSet

_COMMON = (
    *("stays_in_shaft", "finds_floor", "door_only_at_rest", "door_time", "obstruction"),
    *("lamp_lights", "lamp_clears", "service", "no_needless_stop"),
)
RULE_SETS: dict[RuleSet, tuple[str, ...]] = {
    "ttk4145": (
        *(*_COMMON, "one_direction", "indicator", "stop_button"),
        *("lamps_agree", "takeover", "recovery", "network"),
    ),
    "ttk4235": (*_COMMON, "clears_all", "indicator", "stop_button"),
}
