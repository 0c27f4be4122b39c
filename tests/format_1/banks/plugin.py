class Holding:
    def assign(self, view):
        return {call: None if 14 <= view.now < 15 else call.cars[0] for call in view.calls}

    def hold_cars(self, view):
        return {1: 8} if view.cars[0].in_service else {}

    def wake_at(self, view):
        return 14 if view.now < 14 else None
