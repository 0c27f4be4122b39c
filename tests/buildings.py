"""Small buildings with banks, as settings over `three_floor`."""

TWO_BANKS = {
    "traffic.kind": "none",
    "building.floors": 6,
    "building.transfer_time": 10,
    "building.walks": [{"between": [3, 4], "seconds": 20}],
    "banks.low.serves": ["1..3"],
    "banks.high.serves": ["1", "5..6"],
}
DOUBLE_DECK = {
    "traffic.kind": "none",
    "building.floors": 12,
    "building.floor_capacity": 2,
    "building.population": {"11..12": 10},
    "banks.shuttle.serves": ["1..2", "11..12"],
    "banks.shuttle.elevators.decks": 2,
}
