class Mine:
    def pick_floor_to_stop_at(self, view):
        """Answer the floor to go to next. The car asks whenever it is free.

        view.current_floor      where the car is; floors count from 1 to view.floors
        view.inside_requests    the floors that the riders want, oldest first
        view.outside_requests   the floors where people wait, oldest first
        view.occupancy          how many are aboard, of view.capacity
        """
        if view.inside_requests:
            return view.inside_requests[0]
        if view.outside_requests:
            return view.outside_requests[0]
        return view.current_floor
