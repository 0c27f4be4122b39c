"""A variant with another number of cars in one of its banks."""

from collections.abc import Sequence
from typing import Any

from attrs import asdict, evolve, frozen

from controller.config.banks import SiteBank
from controller.config.limits import MAX_CARS
from controller.config.loading import reload_config
from controller.config.site import Site
from controller.errors import ArgumentError, InputError, quoted, suggestion
from controller.studies.study import StudyPlan
from controller.studies.variants import Variant, with_settings

USUAL_MAX_CARS = 16
_COUNT = "elevators.count"


@frozen
class SizedBank:
    _variant: Variant
    _site: Site
    _bank: SiteBank

    @classmethod
    def of(cls, variant: Variant, name: str | None) -> "SizedBank":
        site = Site.of(variant.inputs.config)
        banks = {bank.name: bank for bank in site.banks}
        if name is None and len(banks) > 1:
            raise ArgumentError(
                "bank",
                f"this building has {len(banks)} banks, and limits size one at a time; "
                f"name one of {', '.join(banks)}, or give criteria",
            )
        if name is not None and name not in banks:
            hint = suggestion(name, banks)
            raise ArgumentError("bank", f"there is no such bank as {quoted(name)}; {hint}")
        return cls(variant, site, banks[name] if name else site.banks[0])

    @property
    def name(self) -> str:
        return self._bank.name

    @property
    def count(self) -> int:
        return len(self._bank.cars)

    @property
    def most_cars(self) -> int:
        """As many as the other banks leave room for."""
        return MAX_CARS - len(self._site.cars) + self.count

    @property
    def feeders(self) -> list[str]:
        """The banks that bring it its people from an entrance, if it stops at none itself."""
        site = self._site
        entrances = {floor for floor in site.floor_numbers if site.entrances[floor - 1]}
        own = set(self._bank.floors)
        own |= {floor for ends in site.walks if own.intersection(ends) for floor in ends}
        if own & entrances:
            return []
        floors = {bank.name: set(bank.floors) for bank in site.banks}
        return [name for name, each in floors.items() if each & own and each & entrances]

    @property
    def varied_count(self) -> str | None:
        """A varied key that sets nothing but this bank's count."""
        keys = [self._own(_COUNT)] if self._site.banks[1:] else [self._own(_COUNT), _COUNT]
        return next((key for key in keys if key in self._variant.settings), None)

    @property
    def per_car_keys(self) -> list[str]:
        return [self._bank.sections.key(key) for key in self._per_car_lists()]

    def with_cars(self, count: int) -> Variant:
        variant, setting = self._variant, {self._own(_COUNT): count}
        lists = {
            self._own(key): [*each, *[each[-1]] * count][:count]
            for key, each in self._per_car_lists().items()
        }
        config, overrides = variant.inputs.config, with_settings(variant.overrides, setting | lists)
        new = reload_config(config, overrides)
        config = evolve(config, elevators=new.elevators, doors=new.doors, banks=new.banks)
        return evolve(
            variant,
            label=f"{variant.label} {self._own(_COUNT)}={count}".strip(),
            settings={**variant.settings, **setting},
            overrides=overrides,
            inputs=evolve(variant.inputs, config=config),
        )

    def workable(self, counts: range) -> range:
        """Leaves out the counts that would cut a floor off."""
        while cut_off := self._cut_off_in(self.with_cars(counts[0])):
            if len(counts) == 1:
                problem = f"{counts[-1]} is too few for elevators.serves, as {cut_off}"
                raise ArgumentError("max_cars", problem)
            counts = counts[1:]
        return counts

    def _cut_off_in(self, candidate: Variant) -> str | None:
        """Names a trip that only a car which has been left out could make."""
        site = Site.of(candidate.inputs.config)
        try:
            for car in self._bank.cars:
                site.check_trips([car.lobby], car.places)
        except InputError as error:
            return str(error)
        return None

    def _own(self, key: str) -> str:
        """Returns the bank's own key, as a top-level one would change the other banks too."""
        return f"banks.{self.name}.{key}" if self._variant.inputs.config.banks else key

    def _per_car_lists(self) -> dict[str, tuple[Any, ...]]:
        return {
            f"{section}.{key}": value
            for section in ("elevators", "doors")
            for key, value in asdict(getattr(self._bank.sections, section), recurse=False).items()
            if isinstance(value, tuple)
        }


def counts_for(plan: StudyPlan, banks: Sequence[SizedBank], fewest: int, most: int | None) -> range:
    """Returns the counts of cars that `size` may try."""
    if key := banks[0].varied_count:
        raise ArgumentError("vary", f"size varies {key} itself, from the fewest cars to the most")
    if most is None:
        usual = max(USUAL_MAX_CARS, 2 * banks[0].count, 2 * fewest)
        most = max(min(usual, *(bank.most_cars for bank in banks)), fewest)
    if fewest > most:
        raise ArgumentError("min_cars", f"{fewest} is more than the most cars to try, {most}")
    if keys := list(dict.fromkeys(key for bank in banks for key in bank.per_car_keys)):
        have = f"{', '.join(keys)} {'have' if keys[1:] else 'has'} a value per car"
        plan.warn([f"{have}: fewer cars take the first ones, and more repeat the last"])
    return range(fewest, most + 1)
