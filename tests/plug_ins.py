"""Dispatchers that answer as a test tells them, and keep what they were shown."""


class Spy:
    def __init__(self, car=1):
        """`car` takes every call: a number, None, or a function of the view and the call."""
        self.choose = car if callable(car) else lambda view, call: car
        self.views = []

    def assign(self, view):
        self.views.append(view)
        return {call: car for call in view.calls if (car := self.choose(view, call))}

    def at(self, t):
        """The last view of that instant."""
        return {view.now: view for view in self.views}[t]

    @property
    def times(self):
        return [view.now for view in self.views]


class Keypads(Spy):
    keypads = True


class Parker(Spy):
    def __init__(self, places, car=1):
        """`places` is the answer of `park`, or a function of the time that gives it."""
        super().__init__(car)
        self.places = places if callable(places) else lambda now: places
        self.parked_at = []

    def park(self, view):
        self.parked_at.append(view.now)
        return self.places(view.now)
