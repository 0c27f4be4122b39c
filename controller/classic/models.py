from controller.classic import operator, request_queue, rounds, state_machine
from controller.classic.ticks import TickModel

TICK_MODELS: dict[str, TickModel] = {
    "state_machine": state_machine.MODEL,
    "request_queue": request_queue.MODEL,
    "operator": operator.MODEL,
    "rounds": rounds.MODEL,
}
