class Fixed:
    def __init__(self, car):
        self.car = car

    def assign(self, view):
        return dict.fromkeys(view.calls, self.car) if view.cars[self.car - 1].available else {}
