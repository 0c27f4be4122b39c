"""An example operator, for the operator model.

hoistway operator --quiet --set dispatch.algorithm=nearest_first.py:NearestFirst
"""


class NearestFirst:
    def pick_floor_to_stop_at(self, view):
        """Answer the floor to go to. It is asked whenever a car is free."""
        floors = list(view.inside_requests)
        if view.occupancy < view.capacity:
            floors += view.outside_requests
        here = view.current_floor
        return min(floors, key=lambda floor: abs(floor - here), default=here)
