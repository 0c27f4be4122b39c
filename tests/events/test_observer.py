import pytest

from controller.events.observer import Router


def test_a_misspelt_handler_is_refused():
    class Rule:
        def on_door_open(self, event): ...

    with pytest.raises(TypeError, match="on_door_open would never be called"):
        Router(Rule())
