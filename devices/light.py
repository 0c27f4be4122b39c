from attrs import define

from devices.errors import IllegalMoveError


@define
class Light:
    on: bool = False

    def switch(self, on: bool) -> None:
        if on == self.on:
            raise IllegalMoveError(f"the light is already {'on' if on else 'off'}")
        self.on = on
