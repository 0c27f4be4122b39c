"""Give each event to the observers of the whole building, and to those of its own bank."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from controller.config.site import Site
from controller.trace.events import EVENTS, Event
from controller.trace.observer import Router, Routes

# For each event, the field that tells whose it is.
_SUBJECTS = {
    name: next((field for field in ("car", "bank") if field in cls.__dataclass_fields__), None)
    for name, cls in EVENTS.items()
}


def route_by_bank(
    site: Site, general: Sequence[object], of_bank: Mapping[str, Sequence[object]]
) -> Callable[[Iterable[Event]], None]:
    """An event with neither a car nor a bank, such as a fire alarm, goes to every bank.

    A bank's observers get each event before the general ones. `GeneratorRule` counts on that.
    """
    if len(site.banks) > 1:
        return _BankRouter(site, general, of_bank)
    return Router(*of_bank[site.banks[0].name], *general, site=site)


class _BankRouter:
    def __init__(
        self, site: Site, general: Sequence[object], of_bank: Mapping[str, Sequence[object]]
    ) -> None:
        everyone = [observer for observers in of_bank.values() for observer in observers]
        routes: dict[object, Routes] = {None: Router(*everyone, *general, site=site).routes}
        for bank in site.banks:
            own = Router(*of_bank[bank.name], *general, site=site).routes
            routes |= dict.fromkeys([bank.name, *(car.number for car in bank.cars)], own)
        # By the event's name: the field that tells whose it is, and the handlers for each answer.
        self._routes = {
            name: (field, {subject: own[name] for subject, own in routes.items()})
            for name, field in _SUBJECTS.items()
        }

    def __call__(self, events: Iterable[Event]) -> None:
        routes = self._routes
        for event in events:
            field, handlers = routes[event.event]
            for handler in handlers[field and getattr(event, field)]:
                handler(event)
