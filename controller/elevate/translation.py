"""From an Elevate project to a config's keys, with a note of all that does not carry over."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from pathlib import PureWindowsPath
from statistics import fmean, mode
from typing import Any

from controller.building.floors import Floors
from controller.building.site import Site
from controller.config.limits import MAX_CARS
from controller.config.loading import TomlTable, config_from
from controller.config.ranges import with_ranges_spelt_out
from controller.config.schema import Building, Config
from controller.design.tower import ranges
from controller.elevate.document import Node
from controller.errors import InputError, quoted
from controller.text import listed

_JOB = {"title": "JobTitle", "number": "JobNo", "notes": "CalculationTitle", "author": "MadeBy"}
_JOB |= {"checked_by": "CheckedBy", "company": "Company"}
_ALGORITHMS = {"Group Collective": "eta", "Mixed Control (Enhanced ACA)": "destination"}
# Each key's attribute in the Advanced block, and in the Standard one.
_MOTION = {
    "speed": ("Speed", "Speed"),
    "acceleration": ("Acceleration", "Acceleration"),
    "jerk": ("Jerk", "Jerk"),
    "start_delay": ("MotorStartDelay", "StartDelay"),
    "levelling_delay": ("LevelingDelay", "LevelingDelay"),
}
_DOORS = {
    "opening": ("DoorOpenTime", "Open"),
    "closing": ("DoorCloseTime", "Close"),
    "pre_opening": ("DoorPreOpening", "Pre-Open"),
    "dwell": ("DoorDwell1", "DoorDwell1"),
    "closing_delay": ("DoorDwell2", "DoorDwell2"),
}
_AUTOMATIC = {"CarArea": "floor area", "Door": "door times", "Acceleration": "acceleration"}
_AUTOMATIC |= {"Jerk": "jerk"}
_ROOM = ("CapacityFactorByMass", "PassengerMass", "CapacityFactorByAreaPerCent", "PassengerAreaM2")
# Attributes without a counterpart, and what to say if one of them is not off.
_LEFT_OUT = {
    "StairFactor": "The stair factor is left out: everyone takes a lift.",
    "MGShutDownAfterTime MGRestartTime": "The motor generators never shut down.",
    "NoOfLearningRuns": "The dispatcher gets no learning runs.",
    "EnergyModel": "Energy comes from hoistway's model, not from the file's drive data.",
    "Losses": "`hoistway calculate` does not add the file's round trip losses.",
    """ResultFilter HandlingCapacityOption IntervalOption WaitingTimeOption TransitTimeOption
    TimeToDestinationOption CapacityFactorByMassOption CapacityFactorByAreaOption
    SimulationTimeOption""": "The filters on results are left out; put limits in a criteria file.",
}
_OFF = ("", "Off", "filter off", "0", "0.000000")
_NEVER = 1_000_000  # reopenings, for a car without a limit beside one with


class Translation:
    """`table` has the config's keys, and `notes` say where it differs from the file."""

    def __init__(self, root: Node) -> None:
        self.root, self.notes = root, list[str]()
        building = root.one("BuildingData")
        self._levels = building.exactly(building.number("NoOfFloors"), "Floor")
        self._floors = Floors.of(tuple(each.text("FloorName") for each in self._levels))
        if any(".." in name for name in self._floors.names):
            raise building.error("Floor", "two dots in a name would mean a range; rename the floor")
        self._lifts, self._passengers = root.live("ElevatorData"), root.live("PassengerData")
        self._standard_cars = self._lifts.element.tag == "Standard"
        if self._standard_cars:
            self._cars = [self._lifts] * int(self._lifts.number("NoOfLifts", 1, MAX_CARS))
        else:
            bank = self._lifts.one("Configuration")
            self._cars = bank.exactly(bank.number("NoOfLifts", 1, MAX_CARS), "Car")
        self._periods = self._passengers.all("Period") or [self._passengers]
        self.simulation = root.one("AnalysisData/SimulationParameters")

        dispatch = self._dispatch()
        elevators, doors = self._elevators(), self._doors()
        homes = [self._floors.name(self._index(car, "HomeFloor")) for car in self._cars]
        if len(set(homes)) > 1:
            elevators["start_floor"] = homes
            self.notes.append(f"Each car starts at its home floor, but all park at {mode(homes)}.")
        people = self._people(building)
        if self._passengers.element.tag == "Standard":
            people, entrances = self._riders(people)
            duration, traffic = self._constant_traffic()
        else:
            entrances, (duration, traffic) = [], self._traffic_by_period()
        levels = [each.number("FloorLevel", -1e4) for each in self._levels]
        heights = [round(above - below, 6) for below, above in pairwise(levels)]
        if min(heights) <= 0:
            raise building.error("Floor", "each FloorLevel must be above the one before")
        self.table: TomlTable = {
            "seed": int(self.simulation.number("RandomNumberSeedForPassengerGenerator")),
            "duration": duration,
            "project": {
                key: job.text(name) or None
                for job in root.all("JobData")
                for key, name in _JOB.items()
            },
            "building": {
                "floors": _with_ranges(self._floors.names),
                "floor_height": self._by_range(heights) if len(set(heights)) > 1 else heights[0],
                "lobby": mode(homes),
                "entrances": self._by_range(entrances) or None,
                "population": self._by_range(people),
            },
            "elevators": elevators,
            "doors": doors,
            "dispatch": dispatch,
            "traffic": traffic,
        }
        self._note_the_rest()

    def _dispatch(self) -> TomlTable:
        chosen = self.root.one("AnalysisData/Dispatcher/Algorithm")
        name = chosen.text("AlgorithmName", needed=True)
        algorithm, peak = _ALGORITHMS[name], chosen.text("Mode", needed=True)
        if algorithm == "destination":
            for hall in self.root.exactly(len(self._floors), "ElevatorData/XDispatch/Floor"):
                if hall.text("DestinationButtons") != "True":
                    raise hall.error("DestinationButtons", "all floors must have keypads, or none")
        self.notes.append(
            f"Elevate's {name} and its settings are not copied: hoistway's {algorithm} stands in, "
            f"so waits will differ. For the mode {peak}, idle cars return to the lobby."
        )
        return {"algorithm": algorithm, "options": {algorithm: {"parking": "lobby"}}}

    def _elevators(self) -> TomlTable:
        automatic = [k for k in _AUTOMATIC if self._lifts.text(f"{k}Mode").startswith("Auto")]
        if words := [_AUTOMATIC[key] for key in automatic]:
            self.notes.append(
                f"Elevate chooses the cars' {listed(words)} itself, and the file does not say "
                "what it chose. Check the config's against Elevate's report."
            )
        mass_share, mass, area_share, area = (self._periods[0].number(key, 0.01) for key in _ROOM)
        loads = [car.number("Capacity", 100, 20_000) for car in self._cars]
        usual = [_usual_capacity(load) for load in loads]
        floor_area = "CarAreaM2" if self._standard_cars else "FloorAreaM2"
        by_area = [car.number(floor_area) * area_share / 100 / area for car in self._cars]
        by_mass = [load * mass_share / 100 / mass for load in loads]
        room = map(min, by_mass, usual if "CarArea" in automatic else by_area)
        people = [int(round(each, 6)) for each in room]  # 1.4 / 0.2 must come to 7
        size = {"rated_load": _each(loads)} if people == usual else {"capacity": _each(people)}
        if people != usual:
            kg = listed([f"{load:g}" for load in dict.fromkeys(loads)])
            self.notes.append(f"In place of {kg} kg, a car's size is the people who fit in it.")
        self.notes.append("The file has no bypass load: cars pass hall calls when 80% full.")
        served = [
            [self._index(f, "FloorIndex") for f in car.all("FloorServed")] for car in self._cars
        ]
        everywhere = self._standard_cars or all(len(set(s)) == len(self._floors) for s in served)
        serves = None if everywhere else [ranges(self._floors, set(each)) for each in served]
        return {"count": len(self._cars), **size, **self._per_car(_MOTION), "serves": serves}

    def _doors(self) -> TomlTable:
        self.notes.append(
            "Door dwell 1 is taken as the least time that the doors stay open, and dwell 2 as "
            "their wait after the last person."
        )
        dwells = [(car, f"DoorDwell{n}") for car in self._cars for n in "12"]
        if any(car.text(f"Home{name}") not in ("", car.text(name)) for car, name in dwells):
            self.notes.append("The home floor's own dwell times are left out: it has the others'.")
        times = [p.number(name) for p in self._periods for name in ("LoadingTime", "UnloadingTime")]
        if len(set(times)) > 1:
            self.notes.append(
                f"Loading and unloading take from {min(times):g} to {max(times):g} s a person. "
                "Both get the mean."
            )
        doors = self._per_car(_DOORS) | {"transfer": fmean(times)}
        limits = (
            [] if self._standard_cars else [c.number("MaxDoorReOpenings", -1) for c in self._cars]
        )
        if any(limit >= 0 for limit in limits):
            doors["max_reopenings"] = _each([_NEVER if limit < 0 else limit for limit in limits])
        return doors

    def _people(self, building: Node) -> list[float]:
        people = []
        for floor in self._levels:
            area, each = floor.number("Area", -1), floor.number("AreaPerPerson", -1)
            people.append(area / each if min(area, each) > 0 else floor.number("NoOfPeople"))
        if absent := building.number("AbsenteeismPercent", most=100):
            self.notes.append(f"Of {sum(people):,.0f} people, the {absent:g}% absent are left out.")
        return [each * (1 - absent / 100) for each in people]

    def _riders(self, people: list[float]) -> tuple[list[float], list[float]]:
        """Returns the population and the entrances' shares, less the trips that need no lift.

        Elevate drops a trip from an entrance to itself, where the generator here draws another
        destination. Scaling both ends gives each floor Elevate's arrival rate, at any demand.
        """
        biases = zip(self._levels, self._passengers.exactly(len(people), "Floor"), strict=True)
        shares = [
            bias.number("EntranceBias") if floor.text("EntranceFloor") == "True" else 0
            for floor, bias in biases
        ]
        _check_percentages(self._passengers, "Floor/EntranceBias", shares)
        both, everyone = list(zip(people, shares, strict=True)), sum(people)
        riders = [here * (1 - share / 100) for here, share in both]
        if not any(riders):
            raise InputError("BuildingData: nobody needs a lift; give the floors their people")
        if riders != people:
            self.notes.append(
                f"Of the {everyone:,.0f} people present, {everyone - sum(riders):,.0f} enter on "
                "their own floor and need no lift. They are left out of its population and its "
                "share as an entrance, and make no trips between floors either. So each floor has "
                "Elevate's rate of people coming and going, but their destinations differ a little."
            )
        return riders, [share * (1 - here / everyone) for here, share in both]

    def _constant_traffic(self) -> tuple[float, TomlTable]:
        data = self._passengers
        start, end = (
            data.number(f"{each}TimeHours") * 3600 + data.number(f"{each}TimeMins") * 60
            for each in ("Start", "End")
        )
        if end <= start:
            raise data.error("EndTimeHours", "the traffic must end after it starts")
        mix = [data.number(name) for name in ("Incoming", "Outgoing", "Interfloor")]
        _check_percentages(data, "Incoming, Outgoing and Interfloor", mix)
        return end - start, {"demand": data.number("HandlingCapacity"), "mix": mix}

    def _traffic_by_period(self) -> tuple[float, TomlTable]:
        self.notes.append(
            "The traffic is given trip by trip, so the entrances have no shares: `assess` brings "
            "everyone in at the lobby, unless you set building.entrances."
        )
        if len({tuple(map(period.number, _ROOM)) for period in self._periods}) > 1:
            self.notes.append("In all periods, people have the mass and area of the first.")
        profile: list[TomlTable] = []
        zero = now = _seconds(self._periods[0], "StartTime")
        for period in self._periods:
            start, end = _seconds(period, "StartTime"), _seconds(period, "EndTime")
            if not now <= start < end:
                raise period.error("StartTime", "periods must be in order, and may not overlap")
            if start > now:
                profile.append({"at": now - zero, "matrix": {}})
            rows = map(self._trips, period.exactly(len(self._floors), "PassengerDemand/From"))
            profile.append({"at": start - zero, "matrix": self._by_range(list(rows))})
            now = end
        return now - zero, {"profile": profile}

    def _trips(self, origin: Node) -> TomlTable:
        """Returns people a minute, by destination. The file has them in 5 minutes."""
        shares = [
            to.number("DestinationProbability") for to in origin.exactly(len(self._floors), "To")
        ]
        if rate := origin.number("ArrivalRate"):
            _check_percentages(origin, "To/DestinationProbability", shares)
        return self._by_range([rate / 5 * share / 100 for share in shares])

    def _note_the_rest(self) -> None:
        analysis = self.root.all("AnalysisData/*") + self.root.all("Results")
        for names, note in _LEFT_OUT.items():
            nodes = (*analysis, *self._cars, *self._periods)
            if any(node.text(name) not in _OFF for node in nodes for name in names.split()):
                self.notes.append(note)
        for logo in filter(None, (job.text("LogoFile") for job in self.root.all("JobData"))):
            name = quoted(PureWindowsPath(logo).name)
            self.notes.append(f"The logo, {name}, is not in the file; set project.logo.")
        self.notes.append("A seed brings other people here, so compare the means of many runs.")

    def _index(self, node: Node, name: str) -> int:
        return int(node.number(name, 1, len(self._floors)))

    def _per_car(self, keys: dict[str, tuple[str, str]]) -> TomlTable:
        names = {key: both[self._standard_cars] for key, both in keys.items()}
        return {key: _each([car.number(name) for car in self._cars]) for key, name in names.items()}

    def _by_range(self, values: Sequence[Any]) -> TomlTable:
        """Returns a table of the floors' values, in which like neighbours share an entry."""
        table: TomlTable = {}
        for value, run in groupby(range(1, len(values) + 1), key=lambda n: values[n - 1]):
            table |= dict.fromkeys(ranges(self._floors, list(run)) if value else (), value)
        return table


def _each(values: Sequence[float]) -> float | Sequence[float]:
    return values if len(set(values)) > 1 else values[0]


def _usual_capacity(load: float) -> int:
    site = Site.of(config_from({"elevators": {"rated_load": load}}, {}, "Capacity"))
    return site.banks[0].cars[0].capacity


def _check_percentages(node: Node, name: str, shares: Sequence[float]) -> None:
    if abs(sum(shares) - 100) > 0.5:
        raise node.error(name, f"these add up to {sum(shares):g}%; make it 100")


def _seconds(period: Node, name: str) -> int:
    if not (time := re.fullmatch(r"(\d\d?):([0-5]\d)", period.text(name))):
        raise period.error(name, f"expected a time such as 08:30, not {quoted(period.text(name))}")
    return int(time[1]) * 3600 + int(time[2]) * 60


def _with_ranges(names: Sequence[str]) -> list[str]:
    """Shorten `building.floors`, wherever loading a range gives the names back."""
    runs = [[names[0]]]
    for name in names[1:]:
        runs.append([name])
        with suppress(InputError):  # "1..1000" is past the limit
            trial = Config(building=Building(floors=(f"{runs[-2][0]}..{name}",)))
            if with_ranges_spelt_out(trial).building.floors == (*runs[-2], name):
                runs[-2:] = [[*runs[-2], name]]
    return [each for run in runs for each in ([f"{run[0]}..{run[-1]}"] if run[2:] else run)]
