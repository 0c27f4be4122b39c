class Mine:
    def move_elevators(self, elevators, waiting):
        """Answer 1 (up), -1 (down) or 0 for each car. It is asked in every round.

        elevator   floor, capacity, passengers
        waiting    maps every floor to the people who wait there
        person     start, target, wait_time
        """
        lowest = min((floor for floor in waiting if waiting[floor]), default=1)
        moves = []
        for car in elevators:
            goal = car.passengers[0].target if car.passengers else lowest
            moves.append((goal > car.floor) - (goal < car.floor))
        return moves
